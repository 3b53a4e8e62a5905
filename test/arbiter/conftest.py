import pytest
from support.rig import Rig


@pytest.fixture
def rig():
    return Rig()
