import inspect

from satchel import AsyncClient


class Awaited:
    """An AsyncClient called like a Client, so that one test serves both."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner
        self.capabilities = client.capabilities

    def __repr__(self):
        return repr(self._client)

    def __getattr__(self, name):
        return lambda *args, **kwargs: self._finish(getattr(self._client, name)(*args, **kwargs))

    def _finish(self, result):
        if isinstance(result, AsyncClient):
            return Awaited(result, self._runner)
        if inspect.isasyncgen(result):
            return iter(lambda: self._runner.get_loop().run_until_complete(anext(result, None)), None)
        return self._runner.run(result)
