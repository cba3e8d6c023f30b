"""The MCP app and its transports. Nothing else imports fastmcp."""

import os

from pydantic import BaseModel

# On import fastmcp reads `.env` from the current folder, which is the served project's.
os.environ["FASTMCP_ENV_FILE"] = ""
os.environ["FASTMCP_CHECK_FOR_UPDATES"] = "off"
# Its own handler would write lines of another form beside our log.
os.environ["FASTMCP_LOG_ENABLED"] = "false"
# No change is ever announced, so a client must not wait for one.
os.environ["FASTMCP_ENABLE_SUBSCRIPTIONS_LISTEN"] = "false"
# The SDK declares hundreds of models, and a conversation uses a few. Building all would double its import.
BaseModel.model_config["defer_build"] = True
