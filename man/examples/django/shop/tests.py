from django.test import TestCase

from shop.models import Order
from shop.tasks import ship


class Orders(TestCase):
    def test_a_shipped_order_is_listed_as_shipped(self):
        ship(Order.objects.create().id)
        assert self.client.get("/").json()["orders"][0]["shipped"]
