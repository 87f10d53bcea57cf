from django.db import migrations

from reviewapp.audit.triggers import append_only


class Migration(migrations.Migration):
    dependencies = [("review", "0001_initial")]
    operations = [append_only("review_routing"), append_only("review_verdict")]
