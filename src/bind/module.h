// What `require "ritz"` runs, in our host and in a stock Lua.
#pragma once

#include <lua.h>

[[gnu::visibility("default")]] int luaopen_ritz(lua_State *L);

// The files of lua/, which the build embeds. Ends with a null name.
typedef struct {
  const char *module;
  const unsigned char *text; // ends with a zero
} rz_lua_file;

extern const rz_lua_file rz_lua_files[];
