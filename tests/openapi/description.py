"""Checks requests and replies against resources/openapi.yaml.

The file leaves its objects open, so that clients tolerate members added later. Here they are
closed: a member that the file does not declare is a fault.
"""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl

import jsonschema
import yaml

SOURCE = Path(__file__).resolve().parents[2] / "resources" / "openapi.yaml"
FORMATS = {
    "date-time": r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$",
    "uuid": r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
}
PARAMETER = r"\{\w+\}"
JSON = "application/json"


def load():
    return yaml.load(SOURCE.read_bytes(), yaml.CSafeLoader)


@dataclass(frozen=True, eq=False)
class Operation:
    method: str
    path: str
    definition: dict

    def __str__(self):
        return f"{self.method} {self.path}"

    @cache
    def pattern(self, takes_slashes):
        """With `takes_slashes`, the last parameter may span segments, as keys and ids do."""
        *parts, end = map(re.escape, re.split(PARAMETER, self.path))
        last = ".*" if takes_slashes else "[^/]*"
        return re.compile("[^/]*".join(parts) + (last if parts else "") + end + "/?")


class Description:
    def __init__(self, document=None):
        self.document = document or load()
        self.operations = [
            Operation(method.upper(), path, definition)
            for path, methods in self.document["paths"].items()
            for method, definition in methods.items()
        ]
        # Of two paths that match, the one with more literal text wins.
        self.operations.sort(key=lambda operation: -len(re.sub(PARAMETER, "", operation.path)))
        self._validators = {}

    def find(self, method, target):
        path = target.partition("?")[0]
        for takes_slashes in (False, True):
            for operation in self.operations:
                if operation.method == method and operation.pattern(takes_slashes).fullmatch(path):
                    return operation
        return None

    def query_parameters(self, operation):
        parameters = map(self._resolved, operation.definition.get("parameters", []))
        return {p["name"]: p for p in parameters if p["in"] == "query"}

    def request_faults(self, method, target, body=None):
        """`body` is the parsed JSON, if there is any."""
        operation = self.find(method, target)
        if not operation:
            return ["the route is not described"]
        declared = self.query_parameters(operation)
        given = dict(parse_qsl(target.partition("?")[2]))
        faults = [f"parameter {name} is not declared" for name in given if name not in declared]
        for name, parameter in declared.items():
            if parameter.get("required") and name not in given:
                faults.append(f"parameter {name} is required")
        expected = operation.definition.get("requestBody", {}).get("content", {}).get(JSON)
        if body is not None:
            faults += self._faults(expected["schema"], body) if expected else ["it takes no JSON"]
        return faults

    def reply_faults(self, method, target, status, content_type, body):
        operation = self.find(method, target)
        responses = operation.definition["responses"] if operation else {}
        response = responses.get(str(status))
        if not response and status >= 400:
            response = responses.get("default", self.document["components"]["responses"]["Failure"])
        if not response:
            return [f"status {status} is not declared" if operation else "the route is not described"]

        content = self._resolved(response).get("content")
        if not content:
            return []
        media_type = content_type.partition(";")[0]
        if media_type not in content:
            return [f"content type {media_type} is not declared"]
        if media_type != JSON:
            return []
        try:
            return self._faults(content[JSON]["schema"], json.loads(body))
        except ValueError as error:
            return [f"the body is not JSON: {error}"]

    def _resolved(self, node):
        while "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            node = self.document["components"][kind][name]
        return node

    def closed(self, schema):
        """`schema` with references followed, allOf merged, formats enforced and objects closed."""
        schema = self._merged(schema)
        if "properties" in schema:
            schema["properties"] = {k: self.closed(v) for k, v in schema["properties"].items()}
            schema.setdefault("additionalProperties", False)
        for keyword in ("items", "additionalProperties"):
            if isinstance(schema.get(keyword), dict):
                schema[keyword] = self.closed(schema[keyword])
        if "anyOf" in schema:
            schema["anyOf"] = [self.closed(choice) for choice in schema["anyOf"]]
        if "format" in schema:
            schema["pattern"] = FORMATS[schema["format"]]
        return schema

    def _merged(self, schema):
        merged = dict(self._resolved(schema))
        for part in map(self._merged, merged.pop("allOf", [])):
            merged = merged | part | {
                "properties": merged.get("properties", {}) | part["properties"],
                "required": merged.get("required", []) + part.get("required", []),
            }
        return merged

    def _faults(self, schema, instance):
        if id(schema) not in self._validators:
            self._validators[id(schema)] = jsonschema.Draft202012Validator(self.closed(schema))
        errors = self._validators[id(schema)].iter_errors(instance)
        return sorted({fault for error in errors for fault in _explained(error)})


def _explained(error):
    """For a value that fits no choice of an anyOf, the faults of the choice that fits best."""
    if error.context:
        choices = {}
        for cause in error.context:
            choices.setdefault(cause.schema_path[0], []).append(cause)

        def distance(causes):
            return any(c.validator == "type" and not c.path for c in causes), len(causes)

        return [fault for cause in min(choices.values(), key=distance) for fault in _explained(cause)]
    place = "".join("[]" if isinstance(step, int) else f".{step}" for step in error.absolute_path)
    return [f"${place}: {error.message[-200:]}"]
