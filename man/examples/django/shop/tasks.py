import os

from celery import Celery
from django.apps import apps

app = Celery(broker=os.environ["BROKER_URL"])


@app.task
def ship(order):
    apps.get_model("shop.Order").objects.filter(id=order).update(shipped=True)
