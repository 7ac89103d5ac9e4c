"""Keeps every test away from real cloud services, which the public corpus names.

Also gives every test a salt, and none of the developer's own secrets and receivers.
"""

import os
import socket

# Bound and never listening, so a connection to it is refused and no other program gets the port.
CLOSED = socket.socket()
CLOSED.bind(("127.0.0.1", 0))
ENDPOINT = f"http://127.0.0.1:{CLOSED.getsockname()[1]}"

for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_", "CLOUDSDK_"))]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="dummy",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ENDPOINT_URL=ENDPOINT,
    AWS_REGION="us-east-1",
    AWS_SECRET_ACCESS_KEY="dummy",
    AZURE_STORAGE_SAS_TOKEN="sv=1&sig=dummy",
    AZURE_STORAGE_SERVICE_ENDPOINT=ENDPOINT,
    STORAGE_EMULATOR_HOST=ENDPOINT,
)

for name in [name for name in os.environ if name.startswith(("LAKEPACT_PII_", "LAKELOGIC_PII_"))]:
    del os.environ[name]
# The second of the two variables, so that a test may set either.
os.environ["LAKELOGIC_PII_SALT"] = "9fK2mQ7xW4bZ1cV8nH5jT3rY6pL0sD2g"

for name in [name for name in os.environ if name.startswith(("OPENLINEAGE_", "LAKEPACT_WEBHOOK"))]:
    del os.environ[name]
# The home folder may hold an openlineage.yml too.
os.environ["OPENLINEAGE_DISABLED"] = "true"
