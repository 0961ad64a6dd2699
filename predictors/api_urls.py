from django.urls import include, path

from predictors.api import feature_sets, register, serving

app_name = "predictors"

endpoints = [
    path("register/", register.Summary.as_view(), name="register"),
    path("register/batch/", register.Batch.as_view(), name="batch"),
    path("register/from-table/", register.FromTable.as_view(), name="start"),
    path("register/import/", register.Import.as_view(), name="import"),
    path("register/import/preview/", register.ImportPreview.as_view(), name="import-preview"),
    path("register/files/<str:name>", register.Export.as_view(), name="export"),
    path("predictors/", register.Predictors.as_view(), name="predictors"),
    path("predictors/<int:predictor_id>/", register.PredictorDetail.as_view(), name="predictor"),
    path("predictors/<int:predictor_id>/versions/", register.PredictorVersions.as_view(), name="versions"),
    path("predictors/<int:predictor_id>/comments/", register.PredictorComments.as_view(), name="comments"),
    path("feature-sets/", feature_sets.FeatureSets.as_view(), name="feature-sets"),
    path("feature-sets/<str:name>/", feature_sets.FeatureSetDetail.as_view(), name="feature-set"),
    path("feature-sets/<str:name>/versions/", feature_sets.FeatureSetVersions.as_view(), name="feature-set-versions"),
    path("serving-checks/", serving.ServingChecks.as_view(), name="serving-checks"),
    path("serving-checks/<int:check_id>/", serving.ServingCheckDetail.as_view(), name="serving-check"),
]
urlpatterns = [path("experiments/<uuid:experiment_id>/", include(endpoints))]
