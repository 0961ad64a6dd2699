from django.urls import include, path

from registry.tables.api import decisions, sources, table

app_name = "tables"

within = [
    path("datasets/", sources.Datasets.as_view(), name="datasets"),
    path("datasets/<uuid:source_id>/", sources.Dataset.as_view(), name="dataset"),
    path("datasets/<uuid:source_id>/join/", sources.DatasetJoin.as_view(), name="join"),
    path("table/", table.Table.as_view(), name="table"),
    path("table/layout/", sources.TableLayout.as_view(), name="layout"),
    path("table/versions/", table.Versions.as_view(), name="versions"),
    path("table/rows/<int:key>/", table.Row.as_view(), name="row"),
    path("table/selections/<slug:selection>/", table.SelectedRows.as_view(), name="selection"),
    path("decisions/", decisions.Decisions.as_view(), name="decisions"),
    path("decisions/duplicates/", decisions.Duplicates.as_view(), name="duplicates"),
    path("decisions/proposed/<uuid:proposal_id>/", decisions.ProposedDecision.as_view(), name="proposed"),
]

urlpatterns = [path("experiments/<uuid:experiment_id>/", include(within))]
