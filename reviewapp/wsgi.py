import os

from django.core.wsgi import get_wsgi_application

from reviewapp.logs import keep_private

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings")
application = get_wsgi_application()
keep_private()
