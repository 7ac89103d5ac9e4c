# Built by `make package`, which sets the version and pins each host package to the build in the
# project's environment. That environment also compiles, since conda-forge has no header for this
# libduckdb, and so the package shares the checkout's compiler cache.
package:
  name: lakepact
  version: ${{ lakepact_version }}

source:
  path: ..

build:
  script:
    env:
      CCACHE_DIR: ${{ env.get("CCACHE_DIR") }}
      CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL") }}
      LAKEPACT_ENV: ${{ env.get("LAKEPACT_ENV") }}
    content:
      - export PATH="$LAKEPACT_ENV/bin:$PATH"
      # The first names the host environment, and the second is part of the compiler cache's keys.
      - unset PKG_CONFIG_PATH LC_ALL
      - >-
        "$LAKEPACT_ENV/bin/python" -m pip wheel . --no-build-isolation --no-deps --wheel-dir wheel
        --config-settings cmake.define.LAKEPACT_DEPENDENCY_DIR=
      - $PYTHON -m pip install --no-deps --no-index wheel/*.whl
      - rm "$SP_DIR"/lakepact-*.dist-info/direct_url.json
  dynamic_linking:
    overlinking_behavior: error
    missing_dso_allowlist: [ld-linux*, libc.so.6, libdl.so.2, libm.so.6, libpthread.so.0, librt.so.1]

requirements:
  host:
    - aws-crt-cpp
    - aws-sdk-cpp
    - azure-core-cpp
    - azure-identity-cpp
    - azure-storage-blobs-cpp
    - azure-storage-common-cpp
    - croaring
    - expat  # libexpat alone adds no run requirement.
    - fmt
    - libabseil
    - libarchive
    - libarrow
    - libarrow-compute
    - libcurl
    - libdeflate
    - libduckdb
    - libexpat
    - libgcc
    - libiconv
    - libparquet
    - libstdcxx
    - libthrift
    - libutf8proc
    - openssl
    - orc
    - pcre2
    - pip
    - pugixml
    - python
    - re2
    - simdjson
    - snappy
    - xxhash
    - yaml
    - zlib
    - zstd
  run:
    - __glibc >=${{ glibc_version }}
    - libgcc >=${{ gcc_version }}
    - libstdcxx >=${{ gcc_version }}
    - python

about:
  summary: Checks data against a contract and commits it to a table that Paimon and Iceberg engines read
