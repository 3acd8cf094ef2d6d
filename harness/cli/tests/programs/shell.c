/* Runs the JavaScript file that its argument names. Duktape is part of this translation unit. */
#include "duktape.c"

#include <stdio.h>

static duk_ret_t print(duk_context *context) {
  duk_push_string(context, " ");
  duk_insert(context, 0);
  duk_join(context, duk_get_top(context) - 1);
  puts(duk_safe_to_string(context, -1));
  return 0;
}

int main(int count, char **arguments) {
  static char source[1 << 16];
  FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
  if (!file) return 2;
  size_t length = fread(source, 1, sizeof source, file);

  duk_context *context = duk_create_heap_default();
  duk_push_c_function(context, print, DUK_VARARGS);
  duk_put_global_string(context, "print");
  int failed = duk_peval_lstring(context, source, length);
  if (failed) fprintf(stderr, "%s\n", duk_safe_to_stacktrace(context, -1));
  duk_destroy_heap(context);
  return failed;
}
