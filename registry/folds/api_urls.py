from django.urls import include, path

from registry.folds import api

app_name = "folds"

within = [
    path("final-test/reserve/", api.Reserve.as_view(), name="reserve"),
    path("final-test/reserve/preview/", api.PreviewSides.as_view(), name="preview-sides"),
    path("folds/", api.Registries.as_view(), name="registries"),
    path("folds/preview/", api.PreviewFolds.as_view(), name="preview-folds"),
    path("folds/splits/", api.Splits.as_view(), name="splits"),
    path("folds/<int:number>/", api.Registry.as_view(), name="registry"),
    path("folds/<int:number>/files/<str:name>", api.RegistryFile.as_view(), name="file"),
]

urlpatterns = [path("experiments/<uuid:experiment_id>/", include(within))]
