import QtQuick
import Laneway

// Opens the action panel. It is off, and says why, while the session may not write, and a
// gateway's member who never may does not see it.
Button {
    // `action`, its target, and any fields to fill in.
    property var request

    whyNot: Session.whyNot
    onClicked: Actions.open(request)
}
