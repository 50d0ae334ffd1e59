"""Prints the API's schema, for the app's types. It starts no server and opens no store."""

import json

from citewell.server.access import Access
from citewell.server.app import create_app

description = create_app(None, None, Access("127.0.0.1", "", [])).openapi()
# The app takes only the types of responses, and those hold every field. Pydantic's own setting for this would
# split Answer, which is also sent, into "Answer-Input" and "Answer-Output" in the public schema.
for schema in description["components"]["schemas"].values():
    schema["required"] = [*schema.get("properties", {})]
print(json.dumps(description))
