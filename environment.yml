name: lakepact
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx=15.3.0
  - sysroot_linux-64=2.28  # The oldest glibc that the programs run on
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - pkg-config=0.29.2
  - nodejs=24  # npm fetches DuckDB's header
  # Core library
  - cli11=2.7.2
  - fmt=12.1
  - libutf8proc=2.11.3
  - nlohmann_json=3.12.0
  - pcre2=10.47
  - re2=2025.11.05
  - yaml=0.2.5
  # Engine library
  - croaring=4.7.0
  - expat=2.8.5
  - indicators=2.3
  - libarchive=3.8.7=lgpl*  # The other build links LZO, which is under the GPL
  - libarrow=25.0.0
  - libarrow-compute=25.0.0
  - libdeflate=1.26
  - libduckdb=1.5.1
  - libiconv=1.18
  - libparquet=25.0.0
  - openssl=3.6
  - simdjson=4.6
  - snappy=1.2.2
  - xxhash=0.8
  - zlib=1.3.2
  - zstd=1.5.7
  # Object stores and catalogs
  - aws-sdk-cpp=1.11.833
  - azure-identity-cpp=1.13.3
  - azure-storage-blobs-cpp=12.18.0
  - libboost-headers=1.88  # Thrift's headers include them
  - libcurl=8.23
  - libthrift=0.22.0
  - pugixml=1.15
  - thrift-compiler=0.22.0
  # Python module
  - nanobind=2.12.0
  - scikit-build-core=1.1.1
  # Tests and lint
  - clang-tools=22.1
  - clangxx=22.1
  - compiler-rt=22.1
  - gtest=1.17.0
  - mypy=1.20.0
  - pip=26.2.1
  - python=3.12
  - rapidcheck=2023.4.13
  - ruff=0.16.9
