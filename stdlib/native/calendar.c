// The wall clock and the machine's time zone.
#include "stdlib/native/natives.h"

#include <time.h>

enum { TICKS_PER_SECOND = 10000000, NANOSECONDS_PER_TICK = 100, SECONDS_PER_MINUTE = 60 };

void native_calendar_now(NativeCall *call) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    call->result->i64 = (int64_t)now.tv_sec * TICKS_PER_SECOND + now.tv_nsec / NANOSECONDS_PER_TICK;
}

void native_calendar_local_offset(NativeCall *call) {
    time_t moment = call->arguments[0].i64;
    struct tm local;
    call->result->i32 = localtime_r(&moment, &local) ? (int32_t)(local.tm_gmtoff / SECONDS_PER_MINUTE) : 0;
}
