-- From a clone or the tarball: luarocks --lua-version 5.4 make
rockspec_format = "3.0"
package = "ritz"
version = "scm-1"
source = { url = "file://." }
description = {
  summary = "PDEs by finite elements, spectral methods and neural networks",
  detailed = "It builds with Meson, and needs the C libraries that README.md lists.",
}
dependencies = { "lua >= 5.4, < 5.5" }
build = {
  type = "command",
  build_command = "rm -rf build/rock && meson setup build/rock -Ddebug=false -Dunit_tests=disabled && ninja -C build/rock",
  install_command = 'cp build/rock/src/*.so "$(LIBDIR)"',
  install = { bin = { ritz = "build/rock/src/ritz" } },
}
