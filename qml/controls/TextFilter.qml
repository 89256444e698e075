import QtQuick
import QtQuick.Layouts
import Laneway

// A field for one parameter of the place, applied as it is typed.
SearchField {
    property string parameter: "q"
    // Changes that go with it, such as dropping a selection.
    property var resets: ({})

    Layout.fillWidth: true
    Layout.preferredWidth: parameter === "q" ? 220 : 140
    Layout.maximumWidth: parameter === "q" ? Infinity : 170
    objectName: "filter:" + parameter
    iconName: parameter === "q" ? "search" : ""
    onCommitted: typed => {
        if (typed !== value)
            Navigator.amend(Object.assign({ [parameter]: typed }, resets))
    }
}
