import QtQuick
import QtQuick.Templates as T

T.Popup {
    implicitWidth: contentWidth + leftPadding + rightPadding
    implicitHeight: contentHeight + topPadding + bottomPadding
    padding: 4
    margins: 8
    background: Floating {}
    T.Overlay.modal: Rectangle { color: "#66000000" }
}
