/* What is added to cJSON. */
#ifndef FSC_JSON_H
#define FSC_JSON_H

#include "base/support.h"

#include <cjson/cJSON.h>

cJSON *json_text(const char *text); /* as valid UTF-8; null for NULL */
void json_add_text(cJSON *object, const char *key, const char *text);
fsc_status json_write(const char *path, const cJSON *json, failure *why);

#endif
