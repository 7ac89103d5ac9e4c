# `make docs` builds this site into build/site.
site_name: lakepact
site_description: Checks data against a contract and commits it to a lakehouse table
site_dir: build/site
strict: true
# Links name files, so the pages also open from the disk. Only the search needs a server.
use_directory_urls: false

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks:
  - scripts/docs_hooks.py

theme:
  name: material
  # The theme would fetch its fonts from another host.
  font: false
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - search.highlight
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey}
extra:
  generator: false
extra_css:
  - site.css
extra_javascript:
  - site.js

plugins:
  - search:
      # Brackets too, so that a code is found in error[unknown-label].
      separator: '[\s\-,;=()\[\]/|"]+'

markdown_extensions:
  - pymdownx.highlight:
      pygments_lang_class: true
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that a git host makes, so that one link serves both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Start:
      - Overview: README.md
      - start/install.md
      - start/tutorial.md
      - start/python-tutorial.md
  - Guides:
      - Pipelines:
          - guides/running.md
          - guides/reports.md
          - guides/monitoring.md
          - guides/incremental.md
          - guides/following.md
          - guides/bronze-to-silver.md
          - guides/table-sources.md
          - guides/ci.md
          - guides/airflow.md
          - guides/dagster.md
          - guides/python.md
          - guides/spark.md
      - Writing contracts:
          - guides/init.md
          - guides/lint.md
          - guides/diff.md
          - guides/editor.md
          - guides/vscode.md
      - Reading files:
          - guides/messy-files.md
          - guides/excel.md
          - guides/databases.md
          - guides/object-stores.md
      - Personal data:
          - guides/masking.md
          - guides/erasure-request.md
          - guides/erasure.md
      - Using tables:
          - guides/query.md
          - guides/evolution.md
          - guides/history.md
          - guides/upkeep.md
          - guides/iceberg-view.md
          - guides/catalogs.md
          - guides/glue.md
          - guides/rest-catalog.md
      - Query engines:
          - guides/engines/athena.md
          - guides/engines/databricks.md
          - guides/engines/duckdb.md
          - guides/engines/flink.md
          - guides/engines/pyiceberg.md
          - guides/engines/spark.md
          - guides/engines/trino.md
  - Reference:
      - reference/commands.md
      - reference/codes.md
      - reference/glossary.md
      - Contracts:
          - reference/contracts.md
          - reference/rules.md
          - reference/types.md
          - reference/dialects.md
          - reference/assets.md
          - reference/variables.md
          - reference/labels.md
          - reference/data-package.md
          - reference/lakelogic.md
          - reference/transformations.md
          - reference/schema-export.md
      - Runs:
          - reference/sources.md
          - reference/targets.md
          - reference/side-doors.md
      - Tables:
          - reference/tables.md
          - reference/partitions.md
          - reference/key-tables.md
          - reference/maintenance.md
          - reference/compaction.md
          - reference/scan-planning.md
          - reference/iceberg-library.md
  - Internals:
      - internals/guarantees.md
      - internals/departures.md
      - internals/benchmarks.md
      - internals/benchmark-method.md
      - internals/architecture.md
      - internals/development.md
      - internals/contributing.md
      - internals/changelog.md
