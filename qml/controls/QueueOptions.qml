import QtQuick
import QtQuick.Layouts
import Laneway
import "../theme"

// Every option of a queue with its meaning and value, and its shovel.
RowLayout {
    id: root

    // A reply of `queue`.
    property var detail: null
    readonly property var options: catalogue.data?.items ?? []
    readonly property var sections: [...new Set(options.map(option => option.section))]
    readonly property int columns: parent?.width > 760 ? 2 : 1

    spacing: Theme.gap

    Resource {
        id: catalogue
        path: root.visible ? "queue-options" : ""
        interval: 0
    }

    Repeater {
        model: root.columns

        ColumnLayout {
            id: column

            required property int index

            Layout.preferredWidth: 100
            Layout.alignment: Qt.AlignTop
            spacing: Theme.gap

            Repeater {
                model: root.sections.filter((section, index) => index % root.columns === column.index)

                Card {
                    id: card

                    required property string modelData

                    title: modelData
                    spacing: 10

                    Repeater {
                        model: root.options.filter(option => option.section === card.modelData)

                        Setting {
                            id: setting

                            required property var modelData
                            readonly property var value: root.detail?.options?.[modelData.name] ?? root.detail?.[modelData.name] ?? modelData.default
                            readonly property bool changed: Format.setting(value) !== Format.setting(modelData.default)

                            label: modelData.label
                            name: modelData.name
                            help: modelData.help

                            Label {
                                Layout.alignment: Qt.AlignTop
                                Layout.maximumWidth: card.width * 0.4
                                text: setting.modelData.kind === "choice" ? Format.words(setting.value) : Format.quantity(setting.value, setting.modelData.unit)
                                tone: setting.changed ? "" : "muted"
                                strong: setting.changed
                                tip: qsTr("The default is %1").arg(Format.setting(setting.modelData.default))
                            }
                        }
                    }
                }
            }
            Card {
                visible: column.index === root.columns - 1
                title: qsTr("Shovel")

                Paragraph {
                    visible: !root.detail?.shovel
                    text: qsTr("None. Dead letters stay until they are redriven or discarded.")
                    tone: "muted"
                }
                Repeater {
                    model: Object.entries(root.detail?.shovel ?? {})

                    Fact {
                        required property var modelData

                        label: Format.words(modelData[0])
                        value: Format.setting(modelData[1])
                    }
                }
            }
        }
    }
}
