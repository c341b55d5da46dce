// The part of the ACL interface that npusan's CPU model implements.
#pragma once

#include "acl/acl_rt.h"
