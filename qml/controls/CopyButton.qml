import QtQuick
import Laneway

Button {
    property string value

    kind: text ? "normal" : "quiet"
    iconName: text ? "" : "copy"
    tip: text ? "" : qsTr("Copy")
    onClicked: Native.copy(value)
}
