from django.urls import include, path

from registry.folds import views

app_name = "folds"

within = [
    path("", views.overview, name="folds"),
    path("reserve/", views.reserve, name="reserve"),
    path("design/", views.design, name="design"),
    path("<int:number>/", views.registry, name="registry"),
    path("<int:number>/files/<str:name>", views.registry_file, name="file"),
]

urlpatterns = [path("experiments/<uuid:experiment_id>/folds/", include(within))]
