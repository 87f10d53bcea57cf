from django.db import migrations

from reviewapp.audit.triggers import append_only


class Migration(migrations.Migration):
    dependencies = [("annotations", "0001_initial")]
    operations = [append_only("annotations_revision")]
