// The name under which msSanitizer offers ACL together with its own calls.
#pragma once

#include "sanitizer_report.h"
