#include "model/origin.h"

#include "model/envelope.h"
#include "model/json.h"
#include "model/jsonwriter.h"

#include <algorithm>
#include <array>

namespace laneway {
namespace {

/// In the order of Origin::Action.
constexpr std::array<std::string_view, 3> actionNames{"redrive", "move", "resend"};
constexpr std::array<std::string_view, 4> replacedMembers{"origin", "redrives", "delayMs",
                                                          "deliverAt"};

} // namespace

std::optional<Origin> Origin::read(std::string_view envelope)
{
    if (envelope.empty())
        return std::nullopt;
    const Result<JsonDocument> document = JsonDocument::parse(envelope);
    if (!document)
        return std::nullopt;
    const JsonValue origin = document->root()["origin"];
    const auto action = std::ranges::find(actionNames, origin["action"].text());
    if (action == actionNames.end())
        return std::nullopt;
    return Origin{.action = Action(action - actionNames.begin()),
                  .queue = std::string(origin["queue"].text()),
                  .partition = std::string(origin["partition"].text()),
                  .offset = origin["offset"].toInteger().value_or(0),
                  .messageId = Uuid::parse(origin["messageId"].text()).value_or(Uuid()),
                  .operationId = Uuid::parse(origin["operationId"].text()).value_or(Uuid()),
                  .isEdited = origin["edited"].toBool().value_or(false)};
}

std::string Origin::addedTo(std::string_view envelope) const
{
    JsonWriter json;
    json.beginObject();
    if (const Result<JsonDocument> document = JsonDocument::parse(envelope)) {
        for (const JsonValue member : document->root()) {
            if (std::ranges::count(replacedMembers, member.name()) == 0)
                json.field(member.name(), RawJson{member.raw()});
        }
    }
    if (action == Action::Redrive)
        json.field("redrives", Envelope::read(envelope).redrives + 1);
    json.key("origin").beginObject().field("action", actionNames.at(std::size_t(action)));
    json.field("queue", queue).field("partition", partition).field("offset", offset);
    json.field("messageId", messageId).field("operationId", operationId);
    if (isEdited)
        json.field("edited", true);
    return json.endObject().endObject().take();
}

} // namespace laneway
