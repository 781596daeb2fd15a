# shellcheck shell=bash
# What the scripts share: the packages that each needs, and how to install and build.
# Everything here talks on standard error, so that standard output stays the command's.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Debian 12 names.
build_packages=(
  cmake g++ ninja-build pkgconf
  libabsl-dev libbenchmark-dev libcli11-dev libcsv-dev libfmt-dev
  libmimalloc-dev libtbb-dev libtomlplusplus-dev libutfcpp-dev nlohmann-json3-dev
  libasio-dev libboost1.81-dev libcurl4-openssl-dev libspdlog-dev libssl-dev prometheus-cpp-dev
  libjs-chart.js libnats-dev libsqlite3-dev libutf8proc-dev libxxhash-dev
)
packaging_packages=(dpkg-dev file)
image_packages=(binutils buildah ca-certificates)
test_packages=(
  libgmock-dev libgtest-dev librapidcheck-dev libfaketime nats-server openssl python3
  chromium chromium-driver python3-selenium git curl jq golang-go mono-mcs python3-yaml prometheus
  "${packaging_packages[@]}" "${image_packages[@]}"
)
# shellcheck disable=SC2034  # These two are for the scripts that source this one.
lint_packages=(clang-format-16 clang-tidy-22 flake8 mypy shellcheck) \
  sanitizer_packages=(clang-16 libclang-rt-16-dev)
command -v npm >/dev/null || test_packages+=(nodejs npm)

# Installs those of the named packages that are missing. Without apt, it only remembers them, to
# name them if the build then fails.
unchecked_packages=()
install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    unchecked_packages+=("$@")
    return
  fi

  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  # One unreachable source fails the update, and the install may work all the same.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    fail "could not install these packages: ${missing[*]}"
}

fail() {
  echo "$0: $1" >&2
  if ((${#unchecked_packages[@]} > 0)); then
    echo "This system has no apt. Install its equivalents of: ${unchecked_packages[*]}" >&2
  fi
  exit 1
}

# configure PRESET [CMAKE_OPTION...]: prints CMake's output only if it fails.
configure() {
  local output
  output=$(cmake -S "$root" --preset "$@" 2>&1) || {
    echo "$output" >&2
    fail "could not configure the build: see above for what is missing"
  }
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  ninja -C "$folder" "$@" </dev/null >&2 || fail "the build failed"
}

# run_tests PRESET FOLDER [CTEST_OPTION...]: builds `targets`, or all if that is empty.
targets=()
run_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  configure "$1" -DMUSTER_BUILD_TESTS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR="${MUSTER_WERROR:-OFF}"
  build "$2" "${targets[@]}"
  ctest --test-dir "$2" --parallel $(($(getconf _NPROCESSORS_ONLN) + 2)) --output-on-failure \
    --no-tests=error "${@:3}"
}
