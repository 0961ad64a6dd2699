from django.urls import URLPattern

app_name = "predictors"

urlpatterns: list[URLPattern] = []
