from django.db import migrations, models

FIELDS = [
    ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
    ("shipped", models.BooleanField(default=False)),
]


class Migration(migrations.Migration):
    operations = (migrations.CreateModel("Order", FIELDS),)
