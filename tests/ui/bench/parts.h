#pragma once

#include "support/apiclient.h"

#include <QString>

/// Each part prints its figures, or says what went wrong and returns false.
namespace laneway::bench {

/// The queue that the parts push to.
inline constexpr const char *benchQueue = "console.bench";

QString urlOf(const test::ApiClient &broker);
/// Megabytes resident in a process.
double residentMegabytes(qint64 processId);
/// Prints a line of the report.
void report(const QString &name, const QString &figures);
/// Prints the problem and returns false.
bool giveUp(const QString &problem);

// These run the program `laneway`.

bool measureWindow(const test::ApiClient &broker);
bool measureMemory(const test::ApiClient &broker, double minutes);

// These run the console in this process.

/// Scrolls to the end of the queue with the most partitions, or for at most `mostRows`.
bool measurePartitions(const test::ApiClient &broker, int mostRows);
bool measureDeadLetters(const test::ApiClient &broker, int mostRows);
bool measurePayload(const test::ApiClient &broker);

} // namespace laneway::bench
