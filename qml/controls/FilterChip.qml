import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// A filter that the place has in force. A click removes it.
Button {
    property string label
    property string parameter
    property string value

    Layout.maximumWidth: 240
    visible: value !== ""
    checked: true
    iconName: "close"
    text: label + ": " + Format.group(value)
    tip: qsTr("Remove this filter")
    onClicked: Navigator.amend({ [parameter]: "" })
}
