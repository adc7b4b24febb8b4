# Elasticsearch and Kibana for one machine: docker compose up --wait
# Security is off, so both listen on loopback only. docs/elasticsearch.md covers secured clusters.
name: kbpir

services:
  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.11
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms${ES_HEAP:-2g} -Xmx${ES_HEAP:-2g}
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - elasticsearch-data:/usr/share/elasticsearch/data
    healthcheck:
      test: [CMD, curl, -fsS, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
      interval: 10s
      timeout: 10s
      retries: 30

  kibana:
    image: docker.elastic.co/kibana/kibana:8.19.11
    depends_on:
      elasticsearch:
        condition: service_healthy
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      TELEMETRY_OPTIN: "false"
    ports:
      - 127.0.0.1:5601:5601
    healthcheck:
      test: [CMD, curl, -fsS, "http://localhost:5601/api/status"]
      interval: 10s
      timeout: 10s
      retries: 30

volumes:
  elasticsearch-data:
