"""What an operator sets, and sees."""

import re

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from satchel import NotFoundError, RateLimitError
from satchel_cli.main import build_parser
from satchel_server.api import rate
from support.service import ServiceProcess, without_model


def counted(http, name, **labels):
    families = text_string_to_metric_families(http.get("/metrics").text)
    return sum(s.value for family in families for s in family.samples if (s.name, s.labels) == (name, labels))


def test_requests_are_logged_and_counted_by_route_without_a_word_that_the_client_wrote(service, key, client, http):
    by_id = {"route": "GET /v1/memories/{id}"}
    before = counted(http, "satchel_requests_total", **by_id, status="404")

    client.store("zqtext", id="zqid", space="zqspace", tags=["zqtag"])
    client.search("zqquery", spaces=["zqspace"])
    http.get("/zqpath?zqparameter", headers={"X-Request-ID": "zqheader"})
    http.request("PUT", "/v1/memories/zqid")
    with pytest.raises(NotFoundError) as missing:
        client.get("zqmissing", spaces=["zqspace"])

    log = service.log.read_text(encoding="utf-8")
    assert re.search(
        rf'request={missing.value.request_id} route="{by_id["route"]}" status=404 ms=\S+ key=\w{{12}}', log
    )
    assert counted(http, "satchel_requests_total", **by_id, status="404") == before + 1
    assert counted(http, "satchel_request_seconds_count", **by_id) >= 1
    assert "zq" not in log + http.get("/metrics").text
    assert key not in log


def test_a_key_past_its_rate_is_told_when_to_return_and_holds_up_no_other(tmp_path):
    with ServiceProcess(tmp_path, env={**without_model(tmp_path), "SATCHEL_RATE_LIMIT": "60"}) as service:
        key = service.new_key("ines")
        hasty, answered = service.client(key, retries=0), []

        with pytest.raises(RateLimitError, match="60 requests a minute") as refusal:
            while len(answered) < 1000:
                answered.append(hasty.spaces())

        assert len(answered) >= 60
        assert refusal.value.retry_after == 1
        assert service.client(service.new_key("ines"), retries=0).spaces() == []
        assert httpx.get(f"{service.url}/ready", trust_env=False).status_code == 200
        patient = service.client(key)
        assert [patient.store(text).text for text in ("One", "Two")] == ["One", "Two"]


def test_a_rate_is_regained_evenly_and_never_saved_up_beyond_a_minute(monkeypatch):
    limit = rate.RateLimit(per_minute=6)

    def waits_at(second, calls):
        monkeypatch.setattr(rate, "monotonic", lambda: second)
        return [round(limit.wait("key"), 6) for _ in range(calls)]

    assert waits_at(0, 8) == [0] * 6 + [10, 10]
    assert waits_at(4, 1) == [6]
    assert waits_at(10, 2) == [0, 10]
    assert waits_at(3600, 7) == [0] * 6 + [10]


def test_every_option_of_serve_is_also_a_variable_and_the_option_wins(monkeypatch, satchel):
    flags = set(re.findall(r"^  --([a-z-]+)", satchel("serve", "--help").out, re.MULTILINE))
    assert {"database", "host", "port", "rate-limit"} <= flags

    for flag in flags:
        name = flag.replace("-", "_")
        monkeypatch.setenv("SATCHEL_DATABASE", "memory.db")
        variable, option = ("english", "many") if flag == "languages" else ("7", "8")
        monkeypatch.setenv(f"SATCHEL_{name.upper()}", variable)
        assert str(getattr(build_parser().parse_args(["serve"]), name)) == variable
        assert str(getattr(build_parser().parse_args(["serve", f"--{flag}", option]), name)) == option


def test_a_wrong_variable_is_named_and_help_never_shows_a_value(monkeypatch, satchel):
    assert "--database" in satchel("serve", status=2).err
    monkeypatch.setenv("SATCHEL_DATABASE", "postgresql://ines:zqpassword@127.0.0.1/satchel")
    monkeypatch.setenv("SATCHEL_PORT", "http")

    assert "SATCHEL_PORT" in satchel("serve", status=2).err
    assert "zqpassword" not in satchel("serve", "--help").out


def test_an_empty_host_is_not_taken_for_every_interface():
    with pytest.raises(SystemExit):
        build_parser().parse_args(["serve", "--database", "memory.db", "--host", ""])
