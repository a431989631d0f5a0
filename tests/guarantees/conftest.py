import pytest

from confiqure.testing import Script
from tests.guarantees.shop import Shop


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
async def app(make_app, shop):
    """With no model."""
    return await make_app(**shop.options())


@pytest.fixture
def model():
    return Script()


@pytest.fixture
async def model_app(make_app, shop, model):
    return await make_app(**shop.options(), model=model)
