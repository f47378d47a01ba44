// Userdata that own objects of the core.
#pragma once

#include "bind/call.h"

#define RZ_ARRAY "array"
#define RZ_EXPRESSION "expression"
#define RZ_DOMAIN "domain"
#define RZ_MESH "mesh"
#define RZ_POINTS "points"
#define RZ_SPACE "space"
#define RZ_FUNCTIONAL "functional"
#define RZ_OPTIMIZER "optimizer"

typedef struct {
  rz_arena arena;
  void *object;
  // Expressions only:
  struct rz_field *field; // if it is a field itself; `object` is nullptr for several outputs
  int dim;                // kept when simplification removes the coordinates
} rz_handle;

// Makes the metatable of a type, with `methods` as its __index, and leaves it on the stack.
void rz_define_type(lua_State *L, const char *type, const rz_entry *metamethods,
                    const rz_entry *methods);
// The same for a type of handles; it leaves nothing on the stack.
void rz_define_handle(lua_State *L, const char *type, const rz_entry *metamethods,
                      const rz_entry *methods);
void rz_add_methods(lua_State *L, const char *type, const rz_entry *methods);

// For an __index function: pushes the method that the key at index 2 names, or raises an error.
int rz_push_method(lua_State *L, const char *type);

void rz_set_type(lua_State *L, const char *type);
// The userdata if the value has this type, else nullptr.
void *rz_test_type(lua_State *L, int index, const char *type);
// "array", "nil" and so on.
const char *rz_type_name(lua_State *L, int index);

// Pushes a handle that holds the object, which may be nullptr.
rz_handle *rz_push_object(lua_State *L, const char *type, const void *object);
void *rz_test_object(lua_State *L, int index, const char *type);
// `what` names the argument in the message.
void *rz_check_object(lua_State *L, int index, const char *type, const char *what);

// Raises "<what> must be <expected>, not <its value or type>".
[[noreturn]] void rz_raise_type(lua_State *L, int index, const char *what, const char *expected);

// If the right operand is a functional or a vector, runs its metamethod and returns true.
bool rz_defer_to_right(lua_State *L, const char *event);
