from django.urls import include, path

from predictors.views import entries, feature_sets, importing, register, serving

app_name = "predictors"

pages = [
    path("predictors/", register.register, name="register"),
    path("predictors/from-table/", register.start, name="start"),
    path("predictors/files/<str:name>", register.export, name="export"),
    path("predictors/import/", importing.upload, name="import"),
    path("predictors/import/<int:file_id>/", importing.preview, name="import-preview"),
    path("predictors/new/", entries.new, name="new"),
    path("predictors/read-back/", entries.read_back, name="read-back"),
    path("predictors/<int:predictor_id>/", entries.entry, name="entry"),
    path("predictors/<int:predictor_id>/comments/", entries.comment, name="comment"),
    path("feature-sets/", feature_sets.feature_sets, name="feature-sets"),
    path("feature-sets/new/", feature_sets.feature_set, name="new-feature-set"),
    path("feature-sets/named/<str:name>/", feature_sets.feature_set, name="feature-set"),
    path("feature-sets/named/<str:name>/remove/", feature_sets.remove, name="remove-feature-set"),
    path("serving-checks/", serving.checks, name="serving"),
    path("serving-checks/<int:check_id>/", serving.check, name="serving-check"),
]
urlpatterns = [path("experiments/<uuid:experiment_id>/", include(pages))]
