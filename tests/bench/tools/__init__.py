"""The tools under test, one adapter a module, in the order of the report's columns."""

from tests.bench.tools.circus import Circus
from tests.bench.tools.pm2 import Pm2
from tests.bench.tools.runy import Runy
from tests.bench.tools.s6 import S6
from tests.bench.tools.supervisor import Supervisor
from tests.bench.tools.tilt import Tilt

TOOLS = {tool.name: tool for tool in (Runy, Supervisor, Circus, Pm2, Tilt, S6)}
