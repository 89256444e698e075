#pragma once

#include "laneway/client.h"
#include "laneway/consumer.h"
#include "laneway/producer.h"
#include "laneway/stream.h"
