# The Satchel service. Untested: no container engine has built this file. See docs/hosting.md.
FROM python:3.13-slim

ENV HF_HOME=/opt/models PYTHONUNBUFFERED=1

# Give `many` for a service that will use the multilingual model.
ARG MODEL_LANGUAGES=english

COPY . /src
# The model is part of the image, so that a replica starts without reaching huggingface.co.
RUN pip install --no-cache-dir "/src[postgres]" \
    && python -m satchel_server.fetch_model "$MODEL_LANGUAGES" \
    && useradd --system --uid 10001 satchel \
    && install -d -o satchel /data \
    && chown -R satchel /opt/models

USER 10001
WORKDIR /data
ENV SATCHEL_HOST=0.0.0.0 SATCHEL_PORT=8765
EXPOSE 8765

HEALTHCHECK --start-period=30s --timeout=10s \
    CMD ["python", "-c", "import httpx, os; httpx.get(f\"http://127.0.0.1:{os.environ['SATCHEL_PORT']}/ready\", trust_env=False).raise_for_status()"]

ENTRYPOINT ["satchel"]
CMD ["serve"]
