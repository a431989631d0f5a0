FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/confiqure \
    && /opt/confiqure/bin/pip install --no-cache-dir "/source[postgres,otel,openai,anthropic,google]"

FROM python:3.11-slim
COPY --from=build /opt/confiqure /opt/confiqure
RUN useradd --uid 10001 --create-home --home-dir /data confiqure
USER confiqure
WORKDIR /data
VOLUME /data
ENV PATH=/opt/confiqure/bin:$PATH PYTHONUNBUFFERED=1 CONFIQURE_LISTEN_HOST=0.0.0.0
EXPOSE 8400
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8400/readyz')"]
ENTRYPOINT ["confiqure"]
CMD ["serve"]
