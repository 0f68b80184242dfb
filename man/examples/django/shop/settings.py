"""For development only. PostgreSQL's address comes from the PG* variables."""

import os

DEBUG = True
SECRET_KEY = "not secret"
ROOT_URLCONF = "shop.views"
INSTALLED_APPS = ["corsheaders", "shop"]
MIDDLEWARE = ["corsheaders.middleware.CorsMiddleware"]
CORS_ALLOWED_ORIGINS = [os.environ["WEB_ORIGIN"]]
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "postgres"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
