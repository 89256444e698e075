#pragma once

#include "cli/invocation.h"

/// The runs of commands that only show a reply, and options that many commands share.
namespace laneway::cli {

/// Shows the reply to a GET of `path`, whose query the options fill.
[[nodiscard]] Run showing(const std::string &path, const View &view = {});
/// Shows up to --limit items of a list of the operations API.
[[nodiscard]] Run listing(const std::string &path, const std::string &columns);

inline const Option limitOption{"-n,--limit", Kind::Integer, "Show at most this many; 0 for all",
                                "", "100"};
/// For the lists outside the operations API.
inline const Options pageOptions{{"-n,--limit", Kind::Integer, "Show at most this many", "limit"},
                                 {"--offset", Kind::Integer, "Skip this many", "offset"}};
inline const Options spanOptions{
    {"--from,--since", Kind::Time, "From this time, such as '2h ago'", "from"},
    {"--to", Kind::Time, "Up to this time", "to"}};
inline const Options labelOptions{
    {"--namespace", Kind::Text, "Only queues in this namespace", "namespace"},
    {"--task", Kind::Text, "Only queues of this task", "task"}};
/// A message's address outside the operations API.
inline const Options addressOptions{{"PARTITION_ID", Kind::Text, "The partition's id"},
                                    {"TRANSACTION_ID", Kind::Text, "The message's transaction id"}};

inline const Option queueArgument{"QUEUE", Kind::Text, "The queue", "queue"};
inline const Option groupArgument{
    "GROUP", Kind::Text, "The consumer group; __QUEUE_MODE__ for consumers without one", "group"};
inline const Option partitionArgument{"PARTITION", Kind::Text, "The partition", "partition"};
inline const Option queueOption{"--queue", Kind::Text, "Only this queue", "queue"};
inline const Option groupOption{"--cg,--group", Kind::Text, "Only this consumer group", "group"};
inline const Option partitionOption{"--partition", Kind::Text, "Only this partition", "partition"};

/// The same option, left out of the query because the path holds it.
[[nodiscard]] Option inPath(Option option);

} // namespace laneway::cli
