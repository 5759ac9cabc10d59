"""Runs a real Home Assistant with only its API, demo devices and shopping list, on loopback. Usage: home_assistant.py FOLDER PORT

The `hass` command would also start its front end, analytics and network detection. The access token is written to FOLDER/token.
"""

import asyncio
import json
import sys
from pathlib import Path

from homeassistant import bootstrap, runner
from homeassistant.components import demo
from homeassistant.components.network import util


async def main(folder: Path, port: int) -> None:
    bootstrap.DEFAULT_INTEGRATIONS.clear()
    bootstrap.CRITICAL_INTEGRATIONS.clear()
    util.async_get_source_ip = lambda _: "127.0.0.1"
    demo.COMPONENTS_WITH_CONFIG_ENTRY_DEMO_PLATFORM[:] = ["climate", "light", "lock", "sensor", "switch"]
    demo.COMPONENTS_WITH_DEMO_PLATFORM.clear()
    http = {"server_host": "127.0.0.1", "server_port": port}
    settings = {"homeassistant": {"unit_system": "us_customary"}, "http": http, "api": {}, "demo": {}}
    (folder / "configuration.yaml").write_text(json.dumps(settings))
    hass = await bootstrap.async_setup_hass(runner.RuntimeConfig(config_dir=str(folder), skip_pip=True))
    assert not hass.config.recovery_mode, "Home Assistant could not start as configured"
    await hass.config_entries.flow.async_init("shopping_list", context={"source": "user"}, data={})
    user = await hass.auth.async_create_user("Ana", group_ids=["system-admin"])
    refresh = await hass.auth.async_create_refresh_token(user, client_name="Steward", token_type="long_lived_access_token")
    (folder / "token").write_text(hass.auth.async_create_access_token(refresh))
    await hass.async_run()


asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2])))
