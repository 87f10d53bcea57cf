from django.db import migrations

from reviewapp.audit.triggers import append_only


class Migration(migrations.Migration):
    dependencies = [("signoff", "0001_initial")]
    operations = [append_only("signoff_signature"), append_only("signoff_signeddecision")]
