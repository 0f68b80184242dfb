from django.http import JsonResponse
from django.urls import path

from shop.models import Order
from shop.tasks import ship


def orders(request):
    if request.method == "POST":
        ship.delay(Order.objects.create().id)
    return JsonResponse({"orders": list(Order.objects.values())})


urlpatterns = [path("", orders)]
