#include "api/ops/action.h"

namespace laneway {

void addCursorActions(Actions &actions);
void addLetterActions(Actions &actions);
void addImportActions(Actions &actions);
void addSettingActions(Actions &actions);

namespace {

Actions allActions()
{
    Actions actions;
    addCursorActions(actions);
    addLetterActions(actions);
    addImportActions(actions);
    addSettingActions(actions);

    for (Action &action : actions)
        action.inputs.push_back({.name = "action"});
    return actions;
}

} // namespace

Result<const Action *> findAction(JsonValue request)
{
    static const Actions actions = allActions();
    const auto found = std::ranges::find(actions, request["action"].text(), &Action::name);
    if (found != actions.end())
        return &*found;

    std::string names;
    for (const Action &action : actions)
        names.append(names.empty() ? "" : ", ").append(action.name);
    return Error{Error::Kind::Invalid, "action must be one of " + names, R"({"field":"action"})"};
}

} // namespace laneway
