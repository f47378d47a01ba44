// A libFuzzer target for the reader that RITZ_READER names, such as "read_mesh". It goes through
// Lua and a file, as a script does.
#include "bind/module.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdint.h>
#include <stdlib.h>

static const char SCRIPT[] =
    "local ritz, path = require 'ritz', 'input.' .. tostring({}):sub(-8)\n"
    "local read = ritz[os.getenv 'RITZ_READER']\n"
    "ritz.threads(1)\n"
    "return function(bytes)\n"
    "  assert(io.open(path, 'wb')):write(bytes):close()\n"
    "  local done, result = pcall(read, path)\n"
    "  assert(done or result:find(path, 1, true), result)\n"
    "  if done and getmetatable(result) == 'expression' then pcall(result, 0.5, 0.5) end\n"
    "  if done and getmetatable(result) == 'mesh' then pcall(result.refine, result) end\n"
    "end";

// NOLINTNEXTLINE(*internal-linkage): libFuzzer calls it
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static lua_State *L;
  if (!L) {
    L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "ritz", luaopen_ritz, 0);
    luaL_loadstring(L, SCRIPT);
    lua_call(L, 0, 1);
  }
  lua_pushvalue(L, -1);
  lua_pushlstring(L, (const char *)data, size);
  lua_call(L, 1, 0);
  return 0;
}
