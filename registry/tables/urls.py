from django.urls import include, path

from registry.tables.views import decisions, sources, table

app_name = "tables"

within = [
    path("", table.table, name="table"),
    path("versions/<int:number>/", table.table, name="version"),
    path("rows/", table.rows, name="rows"),
    path("rows/<int:key>/", table.row, name="row"),
    path("download/", table.download, name="download"),
    path("selections/<slug:selection>/", table.download_selection, name="selection"),
    path("roles/", table.roles, name="roles"),
    path("derivation/", table.derivation, name="derivation"),
    path("upload/", sources.upload, name="upload"),
    path("sources/<uuid:source_id>/", sources.source, name="source"),
    path("sources/<uuid:source_id>/inspect/", sources.inspect, name="inspect"),
    path("sources/<uuid:source_id>/remove/", sources.remove_join, name="remove-join"),
    path("decisions/", decisions.decisions_made, name="decisions"),
    path("decisions/duplicates/", decisions.duplicates, name="duplicates"),
    path("decisions/new/<slug:action>/", decisions.decide, name="decide"),
    path("decisions/<uuid:proposal_id>/revise/", decisions.revise, name="revise"),
]

urlpatterns = [path("experiments/<uuid:experiment_id>/table/", include(within))]
