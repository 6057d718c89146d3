"""Simplified Chinese, made by a model, in the terms of Blender's own translation.

Our own terms: guide 参考体, caster 投影物体, reach map 可达图, tile 地块, hop 传送,
leak 越界区, trap 陷阱区, jump 仅传送区, finding 问题, blocker 阻挡体.
"""

TRANSLATIONS = {
    "+Z for a Single Arrow Empty, -Z for a camera, otherwise +Y": (
        "单向箭头空物体为 +Z，摄像机为 -Z，其余为 +Y"
    ),
    "1 Hop": "传送 1 次",
    "1 hop": "传送 1 次",
    "1 jump": "1 处仅传送区",
    "1 leak": "1 处越界区",
    "1 trap": "1 处陷阱区",
    "1.5 Falls": "1.5 倍下落",
    "1.5 times the fall to the player's floor, at least 1 s": (
        "落到玩家所在地面的时间的 1.5 倍，至少 1 秒"
    ),
    "<guide>-convcolonly, or an Area3D if it moves": "<参考体>-convcolonly；若会移动则为 Area3D",
    "A caster has a vertex at NaN or infinity. Delete or move that vertex.": (
        "有投影物体的顶点位于 NaN 或无穷远处。请删除或移动该顶点。"
    ),
    "A convex prism around the shadow": "包住阴影的凸棱柱",
    "A cube Empty, scaled to size": "缩放到相应尺寸的立方体空物体",
    "a dictionary from materials to roles": "从材质到用途的字典",
    "A driver can move it off its answer. Remove that.": (
        "驱动器可能使它偏离计算结果。请移除该驱动器。"
    ),
    "A Hull or an Exact shape changes its vertices from frame to frame, so it cannot be "
    "keyed. Set the shape to Box or Empty (BOX, EMPTY).": (
        "“凸壳”和“精确”形状的顶点逐帧变化，无法设置关键帧。"
        "请将形状设为“方盒”或“空物体”(BOX, EMPTY)。"
    ),
    "A mark cannot be {value}. Use {choices} or None.": (
        "标记不能为 {value}。请使用 {choices} 或 None。"
    ),
    "a number from {low:g} to {high:g}": "{low:g} 到 {high:g} 之间的数",
    "a number from {low:g} to {high:g} radians": "{low:g} 到 {high:g} 之间的弧度值",
    "A unit cube mesh, scaled to size": "缩放到相应尺寸的单位立方体网格",
    "a whole number from {low:g} to {high:g}": "{low:g} 到 {high:g} 之间的整数",
    "A zero scale leaves no geometry in {names}. Give it a scale.": (
        "{names} 的缩放为零，没有几何数据。请为其设置缩放。"
    ),
    "A-Frame Blink": "A-Frame Blink",
    "Add a few points that follow the selected character, for a game to fit a shadow box from": (
        "添加少量跟随所选角色的点，供游戏据此拟合阴影方盒"
    ),
    "Add a guide around the shadow that the selected objects throw": (
        "添加一个参考体，包住所选物体投下的阴影"
    ),
    "Add a guide for each selected object, not one for all": (
        "为每个所选物体各添加一个参考体，而非共用一个"
    ),
    "Add a Sun that shines down at 45°. The selection stays as it is": (
        "添加一盏以 45° 向下照射的日光。选择保持不变"
    ),
    "Add an arrow at hand height over the 3D cursor, to aim arcs with or start a map from": (
        "在 3D 游标上方手的高度添加箭头，用于瞄准弧线或作为可达图的起点"
    ),
    "Add Controller": "添加控制器",
    "Add Markers": "添加时间标记",
    "Add Material Role": "添加材质用途",
    "Add one guide around everywhere that this shadow goes in the frame range": (
        "添加一个参考体，包住此阴影在帧范围内经过的所有位置"
    ),
    "Add one mesh of the floor that is in reach and in the play area, for an engine": (
        "将游玩区域内可达的地面生成一个网格，供引擎使用"
    ),
    "Add or remove a material's role": "添加或移除材质的用途",
    "Add or select a Reach Map.": "请添加或选择一个可达图。",
    "Add Play Area": "添加游玩区域",
    "Add Sun": "添加日光",
    "Add Teleport Area": "添加传送区域",
    "Add the arc from the selected controller to where its teleport lands": (
        "添加从所选控制器到传送落点的弧线"
    ),
    "Add this on each side": "在每一侧加上此值",
    "Add this to the shadow's own height": "在阴影自身的高度上再加此值",
    "Add timeline markers where each contact starts and ends": (
        "在每次接触的开始和结束处添加时间线标记"
    ),
    "Add {guide}": "添加{guide}",
    'Added "{name}", hidden': "已添加“{name}”并将其隐藏",
    "Allowed": "允许",
    "Along the ground's axes": "沿地面的坐标轴",
    "anchor": "锚点",
    "Anchors": "锚点",
    "And {count} more": "另有 {count} 项",
    "Apply Teleport Preset": "应用传送预设",
    "Arc Debug": "弧线调试",
    "Arc Radius": "弧线半径",
    "Arcs": "弧线",
    "Arcs go through them": "弧线直接穿过",
    "Area": "面积",
    "Auto": "自动",
    "Back Faces": "背面",
    "Bake": "烘焙",
    "Bake Guides": "烘焙参考体",
    "Bake the guide for each of the character's actions, relative to its root": (
        "为角色的每个动作烘焙参考体，以其根节点为基准"
    ),
    "Baked on frames {frames}.": "已烘焙的帧：{frames}。",
    'Blender did not load "{path}". It is truncated, damaged, from a newer Blender, or not '
    "a .blend file. Open it in Blender to see which.": (
        "Blender 未能加载“{path}”。它可能不完整、已损坏、来自更新的 Blender，"
        "或不是 .blend 文件。请用 Blender 打开以查明原因。"
    ),
    "Blender VR": "Blender VR",
    "Blender's own VR navigation": "Blender 自带的 VR 导航",
    "Blender's {name} exporter is switched off. Enable it in Preferences > Add-ons.": (
        "Blender 的 {name} 导出器已关闭。请在“偏好设置 > 插件”中启用。"
    ),
    "Block": "阻挡",
    "Blocked": "被遮挡",
    "Blockers": "阻挡体",
    "Bounding Box": "边界框",
    "Box": "方盒",
    "By a Bounding Box": "使用边界框",
    "By These Points": "使用这些点",
    "Cancel": "取消",
    "Canceled. Nothing was changed": "已取消，未做任何更改",
    'Cannot read "{path}": {cause}. Export it again, as UTF-8 text.': (
        "无法读取“{path}”：{cause}。请以 UTF-8 文本重新导出。"
    ),
    'Cannot read "{path}": {cause}. It may be truncated or damaged; save or export it again.': (
        "无法读取“{path}”：{cause}。它可能不完整或已损坏，请重新保存或导出。"
    ),
    "Cannot save the preset ({cause}). Make its folder writable.": (
        "无法保存预设（{cause}）。请确保其文件夹可写。"
    ),
    'Cannot tell the format of "{path}". End it in {endings}.': (
        "无法判断“{path}”的格式。扩展名应为 {endings}。"
    ),
    'Cannot write "{path}": {cause}. Choose a file in a folder that you can write to.': (
        "无法写入“{path}”：{cause}。请选择可写文件夹中的文件。"
    ),
    "Cast by this Sun, point or spot lamp": "使用此日光、点光或聚光投影",
    "Cast this object's shadow": "投射此物体的阴影",
    "Caster": "投影物体",
    "caster": "投影物体",
    "Check and warn on overwriting existing files": "检查并提醒是否需要覆盖现有文件",
    "Check Existing": "检查是否存在",
    "Check its name in the Outliner.": "请在大纲视图中核对其名称。",
    "Choose how the box is turned": "选择方盒的朝向",
    "Choose the controller's aiming axis": "选择控制器的瞄准轴",
    "Choose the format. In a script, the file name's ending does": (
        "选择格式。在脚本中由文件扩展名决定"
    ),
    "Choose the kind of guide": "选择参考体的类型",
    "Choose what faces do when met from behind": "选择从背面碰到面时如何处理",
    "Choose what the shadow falls on": "选择阴影落在何处",
    "Choose what throws the shadow": "选择用什么来投影",
    "Chosen": "已选",
    "Clear Deleted Marks": "清除已删除物体的标记",
    "Clear Mark": "清除标记",
    "Clear the marks of objects that were deleted": "清除已被删除的物体的标记",
    "collider_names cannot be {value}. Use one of {choices}.": (
        "collider_names 不能为 {value}。请使用 {choices} 之一。"
    ),
    "Colliders": "碰撞体",
    "Colliders gathered: {count}": "已收集碰撞体：{count}",
    "Color": "颜色",
    "Contact": "接触",
    "Contacts": "接触",
    "Contacts found: {count}": "找到接触：{count}",
    "Contacts to Markers": "接触转为时间标记",
    "Controller": "控制器",
    "controller": "控制器",
    "{count} Hops": "传送 {count} 次",
    "{count} hops": "传送 {count} 次",
    "{count} jumps": "{count} 处仅传送区",
    "{count} leaks": "{count} 处越界区",
    "{count} traps": "{count} 处陷阱区",
    "{count} unreached": "{count} 处未达区",
    "Custom": "自定义",
    "Custom Range": "自定义区间",
    "cut short by Max Hops. Raise that": "受“最多传送次数”所限未搜索完。请调高该值",
    "Cut the shadow off this far beyond the casters (0 for no limit)": (
        "在投影物体之外的此距离处截断阴影（0 为不限）"
    ),
    "Default: the scene's": "默认使用场景的设置",
    "Deleted": "已删除",
    "deleted. Clear its mark": "已被删除。请清除其标记",
    'Did you mean "{name}"?': "是否想用“{name}”？",
    "Distance": "距离",
    "Do not use the scene's frames": "不使用场景的帧范围",
    "Draw each arc in front of the scene": "将每条弧线绘制在场景前面",
    "Draw each arc's hit, normal and body": "绘制每条弧线的命中点、法向和身体",
    "Draw each shadow's box and outline": "绘制每个阴影的方盒和轮廓",
    "Draw the curve in this many steps": "用这么多段来绘制曲线",
    "Draw the best route from the start, as arcs": "用弧线绘出从起点出发的最佳路线",
    "Empty": "空物体",
    "Enable it in viewports, and hide it with the eye icon instead.": (
        "请在视图中启用它，改用眼睛图标隐藏。"
    ),
    "End": "结束",
    "End the flight before Max Time, as some engines do": "像某些引擎那样，在最长时间之前结束飞行",
    "Engine": "引擎",
    "Engines have no frames before 0. Bake from frame 0 or later.": (
        "引擎中没有第 0 帧之前的帧。请从第 0 帧或之后开始烘焙。"
    ),
    '{engine} lands on any face, even this wall of "{name}".': (
        "{engine} 会落在任何面上，包括“{name}”的这面墙。"
    ),
    '{engine} passes through a wall of "{name}".': "{engine} 穿过了“{name}”的墙面。",
    '{engine} puts the player on "{name}", {distance:.2g} m from the arc\'s end.': (
        "{engine} 将玩家放在“{name}”上，距弧线末端 {distance:.2g} 米。"
    ),
    "Exact": "精确",
    "Expect": "预期",
    "Export": "导出",
    "Export Guides": "导出参考体",
    "Fail if players can get anywhere else": "玩家能到其他任何地方则不通过",
    "Fail if players can get here": "玩家能到这里则不通过",
    "Fail if players cannot get here": "玩家到不了这里则不通过",
    "--fail-on needs a reach map. Give --start or --start-at.": (
        "--fail-on 需要可达图。请指定 --start 或 --start-at。"
    ),
    "Failed": "未通过",
    "failed marks: {count}": "未通过的标记：{count}",
    "Failed: {found}": "未通过：{found}",
    "Fall + 0.5 s": "下落 + 0.5 秒",
    "FBX (.fbx)": "FBX (.fbx)",
    "File Path": "文件路径",
    "Filepath used for exporting the file": "输出文件的文件路径",
    "Fill in an engine's settings": "填入某个引擎的设置",
    "Find Contacts": "查找接触",
    "Finding": "问题",
    "Findings": "问题",
    "{first} or {second}": "{first}或{second}",
    "{first} to {last}": "{first} 至 {last}",
    "{first} to {last} Hops": "传送 {first} 至 {last} 次",
    "Fit": "适配",
    "Flight": "飞行",
    "Floor": "地面",
    "Floors at heights {low:z.1f} to {high:z.1f}": "高度 {low:z.1f} 至 {high:z.1f} 的地面",
    "Follow the arc as an engine does": "按引擎的方式追踪弧线",
    "Follow the scene as it changes": "随场景的变化而更新",
    "Footing": "立足宽度",
    "Format": "格式",
    "Forward": "前向轴",
    "Frame this finding, highlight its floor, and draw how players get there": (
        "框显此问题，高亮其地面，并绘出玩家如何到达"
    ),
    "{frames} and {count} more runs": "{frames}，另有 {count} 段",
    "Gather Colliders": "收集碰撞体",
    "Geometry": "几何数据",
    "Give faces a role by their material": "按材质指定面的用途",
    "glTF (.gltf + .bin)": "glTF (.gltf + .bin)",
    "glTF Binary (.glb)": "glTF 二进制 (.glb)",
    "Go to this contact's first frame and select its obstacle": (
        "跳到此次接触的首帧，并选中其障碍物"
    ),
    "Godot": "Godot",
    "Godot gives up after {way:.3g} m.": "Godot 在 {way:.3g} 米后放弃。",
    "Godot XR Tools": "Godot XR Tools",
    'Godot\'s capsule meets "{name}" while it is still rising.': (
        "Godot 的胶囊体还在上升时就碰到了“{name}”。"
    ),
    'Godot\'s capsule stops at "{name}", with no floor just under it.': (
        "Godot 的胶囊体停在“{name}”处，正下方没有地面。"
    ),
    "Gravity": "重力",
    "Ground": "地面",
    "ground": "地面",
    "guide": "参考体",
    "Guides exported: {count}": "已导出参考体：{count}",
    "Hair, points and volumes are left out: {names}. Convert them to meshes.": (
        "毛发、点云和体积未计入：{names}。请将其转换为网格。"
    ),
    "Hand Height": "手的高度",
    "Hand Over": "交付",
    "Hand Reach": "伸手距离",
    "Head": "头部",
    "head": "头部",
    "Height": "高度",
    "Hidden, and so left out, but still casting in renders: {names}.": (
        "已隐藏而未计入，但在渲染中仍会投影：{names}。"
    ),
    "hidden. Unhide it": "已隐藏。请取消隐藏",
    "Hide all that is above this height": "隐藏此高度以上的一切",
    "Hide all that is over head height in this viewport, to see indoors, or show it again": (
        "在此视图中隐藏头顶以上的一切以查看室内，或恢复显示"
    ),
    "Hops": "传送次数",
    '{hops}, onto "{floor}"': "{hops}，落到“{floor}”",
    '{hops}, over "{name}" onto "{floor}"': "{hops}，越过“{name}”落到“{floor}”",
    '{hops}, then on foot onto "{floor}"': "{hops}，再步行到“{floor}”",
    "How far the box was off, over the frames and 36 suns:": (
        "在各帧和 36 个日光方向下，方盒的偏差："
    ),
    "Hull": "凸壳",
    "Ignore": "忽略",
    "Ignore What Shades It": "忽略遮光物",
    "In Playback": "播放时",
    "In Reach": "可达",
    "Include Casters": "包含投影物体",
    "It comes from a library, so it cannot follow the scene and may be outdated. Make it local.": (
        "它来自库，无法跟随场景，可能已过期。请将其转为本地项。"
    ),
    'It hits a back face of "{name}". Flip its normals, or set Back Faces to Solid.': (
        "命中了“{name}”的背面。请翻转其法向，或将“背面”设为“实体”。"
    ),
    'It hits a wall of "{name}".': "命中了“{name}”的墙面。",
    "It hits nothing, so {engine} lands it at height 0.": (
        "未命中任何东西，因此 {engine} 让它落在高度 0 处。"
    ),
    'It hits the underside of "{name}".': "命中了“{name}”的底面。",
    "it is a folder": "它是一个文件夹",
    "It is outdated, or was moved. Refresh it.": "它已过期或被移动过。请刷新。",
    "It is too slow to follow a drag, and returns at the end.": (
        "计算太慢，无法跟随拖动，拖动结束后会恢复。"
    ),
    'It snaps to the anchor "{name}".': "吸附到了锚点“{name}”。",
    "It stands still in renders. Bake it, or turn on Render > Lock Interface.": (
        "它在渲染中不会移动。请烘焙，或开启“渲染 > 锁定界面”。"
    ),
    "It was moved. Refresh it.": "它被移动过。请刷新。",
    "Jump": "仅传送区",
    "Keep drawing in playback": "播放时继续绘制",
    "key of the {name} setting": "设置 {name} 的键",
    "Lamp": "灯光",
    "lamp": "灯光",
    "Land at most this far above the player's floor (0 for no limit)": (
        "落点最多比玩家所在地面高这么多（0 为不限）"
    ),
    "Land at most this far below the player's floor (0 for no limit)": (
        "落点最多比玩家所在地面低这么多（0 为不限）"
    ),
    "Land On": "落在",
    "Land on an anchor when the arc comes this near it": "弧线进入此距离时落在锚点上",
    "Land only on such materials, and on the Allowed collection": "只落在此类材质和“允许”集合上",
    "Landing": "落点",
    "Launch arcs this far above a tile": "从地块上方的此高度发射弧线",
    "Launch from this object": "从此物体发射",
    "Leak": "越界区",
    "Leaks": "越界区",
    "Let arcs and bodies through": "让弧线和身体穿过",
    "Let arcs and the body pass through this collection": "让弧线和身体穿过此集合",
    "Let light pass through this collection": "让光线穿过此集合",
    "Let light pass through what shades the casters, such as a sky dome": (
        "让光线穿过遮住投影物体的东西，例如天空球"
    ),
    "Let players also walk: up steps and slopes, on any floor, and off ledges": (
        "允许玩家步行：上台阶和斜坡、走过任何地面、从边缘跳下"
    ),
    "Let the body stand among things this low": "允许身体站在不超过此高度的物体之间",
    "Let the hand stretch this far, but not through anything": (
        "允许手伸出此距离，但不能穿过任何东西"
    ),
    "Light now passes through {names}": "光线现在会穿过 {names}",
    "Limit the flight": "限制飞行时间",
    "Limit the slope to stand on": "限制可站立的坡度",
    "Limit the upward aim": "限制向上瞄准的角度",
    "Limits": "限制",
    'Line {number} of "{path}" is no point: "{line}". Export it again, with finite numbers '
    "that have decimal points, not commas.": (
        "“{path}”的第 {number} 行不是一个点：“{line}”。请重新导出，数值须为有限值，"
        "小数点不能用逗号。"
    ),
    "List the frames on which the guide touches the selected obstacles, or those it remembers": (
        "列出参考体接触所选障碍物或已记住的障碍物的帧"
    ),
    "Live": "实时",
    "Location": "位置",
    "Make the arc a ball of this radius": "将弧线视为此半径的球体",
    "Map everywhere that a player can teleport to from the selected object": (
        "绘出玩家从所选物体出发能传送到的所有位置"
    ),
    "Map only the floor inside this object's box": "只计算此物体边界框内的地面",
    "Margin": "边距",
    "Mark": "标记",
    "Mark for the map in the panel alone, in a level with several starts": (
        "在有多个起点的关卡中，只为面板中的可达图标记"
    ),
    "Mark the floor that is connected to the start on foot as the play area. The rest is a leak": (
        "将从起点步行可达的地面标记为游玩区域。其余均算越界"
    ),
    "Markers added: {count}": "已添加时间标记：{count}",
    "Marks": "标记",
    "Marks: Outdated": "标记：已过期",
    "Marks: {count} Failed": "标记：{count} 项未通过",
    "Material": "材质",
    "Material Role": "材质用途",
    "Materials": "材质",
    "Max Drop": "最大下降",
    "Max Hops": "最多传送次数",
    "Max Hops cut the search short, so there may be more to find.": (
        "搜索因“最多传送次数”而提前结束，可能还有未发现的问题。"
    ),
    "Max Length": "最大长度",
    "Max Pitch": "最大仰角",
    "Max Points": "最多点数",
    "Max Rise": "最大上升",
    "Max Slope": "最大坡度",
    "Max Time": "最长时间",
    "Max Time alone": "只受最长时间限制",
    "max_points cannot be {value}. Use a whole number from {least} to {most:,}.": (
        "max_points 不能为 {value}。请使用 {least} 到 {most:,} 之间的整数。"
    ),
    "Median": "中位数",
    "Modified from the engine's: {names}": "与引擎不同的设置：{names}",
    'Modifier "{modifier}" of "{name}" is on for {where} only, so the rendered shadow differs.': (
        "“{name}”的修改器“{modifier}”只在{where}中启用，因此渲染出的阴影会不同。"
    ),
    "Must Not Reach": "禁止到达",
    "Must Reach": "必须可达",
    "{name} cannot be {value}. Use a whole frame number.": (
        "{name} 不能为 {value}。请使用整数帧号。"
    ),
    "{name} setting": "设置 {name}",
    '"{name}" has a vertex at NaN or infinity. Delete or move that vertex.': (
        "“{name}”有顶点位于 NaN 或无穷远处。请删除或移动该顶点。"
    ),
    '"{name}" has a vertex parent, which a guide cannot follow. Parent it to an object or '
    "a bone.": ("“{name}”的父级是顶点，参考体无法跟随。请改用物体或骨骼作为父级。"),
    '"{name}" has NaN or infinity in its transform. Reset its location, rotation and scale.': (
        "“{name}”的变换含有 NaN 或无穷大。请重置其位置、旋转和缩放。"
    ),
    '"{name}" has no shape to export. {problem}': "“{name}”没有可导出的形状。{problem}",
    '"{name}" has to count while it is hidden, but Blender does not work out its geometry '
    "then. {remedy}": (
        "“{name}”在隐藏时也须参与计算，但此时 Blender 不会对其几何数据求值。{remedy}"
    ),
    '"{name}" is a blocker here.': "“{name}”在此处是阻挡体。",
    '"{name}" is a vertex group of "{owner}". Name that object, or separate the group.': (
        "“{name}”是“{owner}”的顶点组。请指定该物体，或将该组分离出来。"
    ),
    '"{name}" is a {kind} guide. Choose a {wanted} guide.': (
        "“{name}”是{kind}参考体。请选择{wanted}参考体。"
    ),
    '"{name}" is between the head and the hand.': "“{name}”挡在头和手之间。",
    '"{name}" is disabled in viewports, so Blender does not work out where it is. Enable '
    "it, and hide it with the eye icon instead.": (
        "“{name}”已在视图中禁用，Blender 不会计算它的位置。请启用它，改用眼睛图标隐藏。"
    ),
    '"{name}" is hidden. Unhide it to export it.': "“{name}”已隐藏。请取消隐藏后再导出。",
    '"{name}" is higher than Max Rise allows.': "“{name}”的高度超出了“最大上升”。",
    '"{name}" is in Edit Mode. Return to Object Mode.': "“{name}”处于编辑模式。请返回物体模式。",
    '"{name}" is linked from another file and cannot be edited. Make it local, or work on '
    "it in that file.": ("“{name}”关联自其他文件，无法编辑。请将其转为本地项，或在该文件中操作。"),
    '"{name}" is lower than Max Drop allows.': "“{name}”的深度超出了“最大下降”。",
    '"{name}" is missing from the library "{path}", so its geometry cannot be read. '
    "Relocate the library, or hide what uses it.": (
        "库“{path}”中缺少“{name}”，无法读取其几何数据。请重新定位该库，或隐藏用到它的物体。"
    ),
    '"{name}" is missing from the library "{path}". Link it again, or delete it.': (
        "库“{path}”中缺少“{name}”。请重新关联，或将其删除。"
    ),
    '"{name}" is narrower here than the footing.': "“{name}”在此处比立足宽度更窄。",
    '"{name}" is not a guide. Choose an object that Shadow & Reach made.': (
        "“{name}”不是参考体。请选择由 Shadow & Reach 创建的物体。"
    ),
    '"{name}" is not a Sun, point or spot lamp. Choose one of those.': (
        "“{name}”不是日光、点光或聚光。请从这几类中选择。"
    ),
    '"{name}" is not in the Allowed collection, nor of a Floor material.': (
        "“{name}”不在“允许”集合中，也不是“地面”材质。"
    ),
    '"{name}" is swept bounds, which stand still. Use the guide it was made from.': (
        "“{name}”是静止的扫掠边界。请使用生成它的那个参考体。"
    ),
    '"{name}" is too short to have a shape on some frames. Bake it over other frames.': (
        "“{name}”在某些帧上太短，没有形状。请换一段帧范围烘焙。"
    ),
    '"{name}" looks like the floor, and it is casting too. Leave it out of the casters.': (
        "“{name}”看起来是地面，却也在投影。请将它从投影物体中去掉。"
    ),
    '"{name}" moves with "{guide}", which would chase it forever. Clear its parent, or '
    "pick another object.": (
        "“{name}”会随“{guide}”移动，二者将无休止地互相追赶。请清空其父级，或另选物体。"
    ),
    '"{name}" slopes {slope:.1f}°, and the limit is {limit:.3g}°.': (
        "“{name}”的坡度为 {slope:.1f}°，而上限为 {limit:.3g}°。"
    ),
    '"{name}" was converted to another type of object. Add a new guide.': (
        "“{name}”已被转换为其他类型的物体。请添加新的参考体。"
    ),
    '"{name}" was exported, but is outdated. {cause}': "“{name}”已导出，但已过期。{cause}",
    '"{name}" was made by a newer Shadow & Reach, and is left as it is. Update the extension.': (
        "“{name}”由更新版本的 Shadow & Reach 创建，将保持原样。请更新本扩展。"
    ),
    '"{name}" would need {count:,} convex colliders, so it has none. In Unreal, choose Use '
    "Complex Collision As Simple.": (
        "“{name}”需要 {count:,} 个凸碰撞体，因此一个也未生成。"
        "请在 Unreal 中选择“将复杂碰撞用作简单碰撞”。"
    ),
    "neither a floor nor a volume. Mark a mesh or a cube Empty": (
        "既不是地面也不是空间区域。请标记网格或立方体空物体"
    ),
    "Neither the guide nor the shadow touches anything.": "参考体和阴影都没有接触任何东西。",
    "No": "否",
    "No engine's settings": "不使用任何引擎的设置",
    "No findings": "未发现问题",
    "no floor": "没有地面",
    "No floor of the play area is in reach. Check the marks and the start.": (
        "游玩区域内没有可达的地面。请检查标记和起点。"
    ),
    'No guide for "{name}". {cause}': "未能为“{name}”添加参考体。{cause}",
    "No Hit": "未命中",
    "No marked object was deleted.": "没有已标记的物体被删除。",
    "No mesh is named as a collider. Name them UCX_ or UBX_ first, or -col or -colonly "
    "last, or pick a collection.": (
        "没有按碰撞体命名的网格。请以 UCX_ 或 UBX_ 开头、以 -col 或 -colonly 结尾命名，"
        "或选择一个集合。"
    ),
    "No play area is marked, so only Must Not Reach floors can be leaks.": (
        "未标记游玩区域，因此只有“禁止到达”的地面才会算作越界区。"
    ),
    "No Room": "空间不足",
    "No shadow lands inside the spot's cone. Aim the spot at the casters.": (
        "聚光的光锥内没有阴影。请将聚光对准投影物体。"
    ),
    "No shadow on frames {frames}.": "这些帧没有阴影：{frames}。",
    "None": "无",
    "Not Allowed": "不允许",
    "Not judged, as nothing is marked: {found}": "没有任何标记，未作判定：{found}",
    "not judged, {cause}": "未判定，{cause}",
    "Object": "物体",
    "object to mark": "要标记的物体",
    "obstacle": "障碍物",
    "Obstacles: {names}": "障碍物：{names}",
    "One Clip per Action": "每个动作一个片段",
    "one of {choices}": "{choices} 之一",
    "One per Object": "每个物体一个",
    "Only teleports get here": "只有传送才能到这里",
    "Only the first {count} findings are listed.": "只列出前 {count} 个问题。",
    'Only the floor inside "{name}" was mapped.': "只计算了“{name}”内的地面。",
    "Out of Reach": "不可达",
    "out of reach": "不可达",
    "outside the region": "在范围之外",
    "Overlay": "叠加",
    "partly outside the region. Enlarge that": "有一部分在范围之外。请扩大范围",
    "Pass": "穿透",
    "Passed": "通过",
    "Passed: {found}": "通过：{found}",
    '"{path}" cannot be read. Check its permissions.': "无法读取“{path}”。请检查其权限。",
    '"{path}" holds no faces. It may be truncated or damaged; export it again.': (
        "“{path}”中没有面。它可能不完整或已损坏，请重新导出。"
    ),
    '"{path}" is a Git LFS pointer, not the file itself. Run git lfs pull.': (
        "“{path}”是 Git LFS 指针，而非文件本身。请运行 git lfs pull。"
    ),
    '"{path}" is empty. Save or export it again.': "“{path}”是空文件。请重新保存或导出。",
    '"{path}" is of an unknown kind. Use a .blend, {endings} file.': (
        "“{path}”的类型未知。请使用 .blend、{endings} 文件。"
    ),
    "Plane": "平面",
    "Play Area": "游玩区域",
    "Player": "玩家",
    "Players get here, and cannot get back": "玩家能到这里，但回不去",
    "Players get here, and must not": "玩家能到这里，但不应到达",
    "Players should get here, and cannot": "玩家应能到这里，但到不了",
    "Press + to save these settings": "按 + 保存这些设置",
    "Pull the arc down (0 for a straight line)": "将弧线向下拉（0 为直线）",
    "Put level ground at this height": "将水平地面置于此高度",
    "Put the ground plane at the height of the floor under the casters": (
        "将地平面置于投影物体下方地面的高度"
    ),
    "Radius": "半径",
    "Reach Map": "可达图",
    "Recompute the selected guides in place": "就地重新计算所选参考体",
    "Refresh": "刷新",
    "Refresh Guides": "刷新参考体",
    "Refresh the guide to finish changing its shape.": "请刷新参考体以完成形状更改。",
    "Refresh the map to list its findings.": "刷新可达图即可列出问题。",
    "Region": "范围",
    "region": "范围",
    "renders": "渲染",
    "Replace live updates with plain keyframes, which play without this extension": (
        "用普通关键帧代替实时更新，无需本扩展即可播放"
    ),
    "Require a clear line from this object to the controller": "要求此物体与控制器之间没有遮挡",
    "Resolution": "分辨率",
    "Result": "结果",
    "Rise": "上升",
    "Role": "用途",
    "Route": "路线",
    "Route to 3D Cursor": "到 3D 游标的路线",
    "Route: {found}": "路线：{found}",
    "Save Report": "保存报告",
    "Save Teleport Preset": "保存传送预设",
    "Save these teleport settings as a preset, or remove the current preset": (
        "将这些传送设置存为预设，或移除当前预设"
    ),
    'Saved "{name}"': "已保存“{name}”",
    "Saved Presets": "已存预设",
    "Scene": "场景",
    "Seal Leaks": "封堵越界区",
    "Select a controller, such as an Empty.": "请选择控制器，例如一个空物体。",
    "Select a guide.": "请选择一个参考体。",
    "Select a Shadow Bounds guide.": "请选择一个阴影边界参考体。",
    "Select a shadow or arc guide.": "请选择一个阴影或弧线参考体。",
    "Select an arc or a reach map.": "请选择一条弧线或一个可达图。",
    "Select an object where the player starts.": "请选择位于玩家起点的物体。",
    "Select the guides to export.": "请选择要导出的参考体。",
    "Select the objects that cast the shadow.": "请选择投下阴影的物体。",
    "Select the objects to mark.": "请选择要标记的物体。",
    "Set the height of the player's body": "设置玩家身体的高度",
    "Set the launch speed": "设置发射速率",
    "Set the radius of the player's body": "设置玩家身体的半径",
    "Set the width of a floor tile": "设置地块的宽度",
    "Settings": "设置",
    "Several armatures deform these casters: {names}. Add a proxy for each.": (
        "有多个骨架使这些投影物体形变：{names}。请分别添加代理。"
    ),
    "Shadow & Reach": "Shadow & Reach",
    "Shadow & Reach is disabled. Enable it in Preferences > Add-ons.": (
        "Shadow & Reach 已禁用。请在“偏好设置 > 插件”中启用。"
    ),
    "Shadow Bounds": "阴影边界",
    "Shadow Proxy": "阴影代理",
    "Shadows": "阴影",
    "Shape": "形状",
    "Show": "显示",
    "Show Contact": "显示接触",
    "Show Finding": "显示问题",
    "Show the tiles of leaks": "显示越界区的地块",
    "Show the tiles that are in reach": "显示可达的地块",
    "Show the tiles that are out of reach": "显示不可达的地块",
    "Show the tiles with no way back": "显示无法返回的地块",
    "Size": "尺寸",
    "Size X": "尺寸 X",
    "Size Y": "尺寸 Y",
    "Slice": "剖切",
    "Slope": "坡度",
    "Snap Radius": "吸附半径",
    "Snap to the origins of this collection's objects": "吸附到此集合中各物体的原点",
    "Solid": "实体",
    "Some floor could be reached only through a leak, and now cannot.": (
        "有些地面原先只能经由越界区到达，现在已不可达。"
    ),
    "Source": "源",
    "Sources": "来源",
    "Speed": "速率",
    "Stand only on ground this wide, and measure slope across it": (
        "只站在至少这么宽的地面上，并在此宽度上测量坡度"
    ),
    "Start": "起点",
    "start": "起点",
    "Start on the floor under this object": "从此物体下方的地面出发",
    "SteamVR": "SteamVR",
    "Step": "台阶高度",
    "Stop after this many hops (0 for no limit)": "传送这么多次后停止（0 为不限）",
    "Stop arcs and bodies, but be no floor": "阻挡弧线和身体，但不作为地面",
    "Storey Slice": "楼层剖切",
    "Substeps": "子步数",
    "substeps cannot be {value}. Use a whole number from 1 to {limit}.": (
        "substeps 不能为 {value}。请使用 1 到 {limit} 之间的整数。"
    ),
    "Sun": "日光",
    "Surfaces": "表面",
    "Swept Bounds": "扫掠边界",
    "Swept over frames {frames}.": "扫掠的帧：{frames}。",
    "Teleport Arc": "传送弧线",
    "Test the true shadow, not the guide": "检测真实阴影，而非参考体",
    "Test this many moments in each frame (0 for as many as the motion needs)": (
        "每帧检测这么多个时刻（0 表示按运动的需要决定）"
    ),
    "That is {count:,} moments to test, and the limit is {limit:,}. Use fewer substeps, or "
    "a shorter range.": ("需检测 {count:,} 个时刻，而上限为 {limit:,}。请减少子步数，或缩短范围。"),
    "The aim is above the limit of {limit:.3g}°.": "瞄准角度超过了 {limit:.3g}° 的上限。",
    "The arc hits nothing in its flight.": "弧线在飞行中未命中任何东西。",
    'The arc\'s ball overlaps "{name}" at the hand.': "弧线的球体在手的位置与“{name}”重叠。",
    "The blink controls for A-Frame": "A-Frame 的 blink 控制组件",
    'The body would touch "{name}".': "身体会碰到“{name}”。",
    "The casters are not in shade, so there is nothing to ignore.": (
        "投影物体未被遮光，没有需要忽略的东西。"
    ),
    "The casters are under the ground. Raise them, or lower the ground.": (
        "投影物体在地面之下。请升高它们，或降低地面。"
    ),
    "The casters have no actions to make clips of. Animate them, or switch One Clip per "
    "Action (per_action) off.": (
        "投影物体没有可生成片段的动作。请为其制作动画，或关闭“每个动作一个片段”(per_action)。"
    ),
    "The casters have {count:,} triangles, and the limit for a true shadow is {limit:,}. "
    "Use simpler casters, or a box with a Sun and land_on PLANE.": (
        "投影物体有 {count:,} 个三角形，而真实阴影的上限为 {limit:,}。请使用更简单的投影物体，"
        "或改用方盒、日光和 land_on PLANE。"
    ),
    "The casters' joint box, as a game uses at run time": (
        "所有投影物体的总边界框，即游戏运行时所用的"
    ),
    'The constraint "{name}" can move it off its answer. Remove that.': (
        "约束“{name}”可能使它偏离计算结果。请移除该约束。"
    ),
    "The contacts are outdated: their inputs have changed. Find them again.": (
        "接触已过期：其输入已改变。请重新查找。"
    ),
    "The drivers of {names} could not run. If you trust this file's scripts, add "
    "--run-scripts; otherwise mend or remove those drivers.": (
        "{names} 的驱动器无法运行。若信任此文件的脚本，请加上 --run-scripts；"
        "否则请修复或移除这些驱动器。"
    ),
    "The evaluated vertices": "求值后的顶点",
    "The exact test rejects {rejected} of the guide's {count} contact frames.": (
        "参考体的 {count} 个接触帧中，有 {rejected} 个被精确检测排除。"
    ),
    "The export failed: {cause}. Try another path or format.": (
        "导出失败：{cause}。请尝试其他路径或格式。"
    ),
    "The fall to the player's floor, and half a second": "落到玩家所在地面的时间，再加半秒",
    "The file has no guides or marks, so there is nothing to check. Give --start or "
    "--start-at, or save a map and marks in it.": (
        "文件中没有参考体或标记，无可检查。请指定 --start 或 --start-at，"
        "或在文件中保存可达图和标记。"
    ),
    "The finding's place in the list, or -1 for none": "问题在列表中的位置，-1 为不选",
    "The floor under the casters is at height {height:.4g}, which is not on the ground "
    "plane. Set Land On to Scene, or use the floor's height.": (
        "投影物体下方的地面高度为 {height:.4g}，不在地平面上。请将“落在”设为“场景”，"
        "或使用地面高度。"
    ),
    "The floor under the casters is the ground plane already.": (
        "投影物体下方的地面已经就是地平面。"
    ),
    'The floor under the start "{name}" is outside the region. Move the start into it, or '
    "enlarge the region.": ("起点“{name}”下方的地面在范围之外。请将起点移入范围，或扩大范围。"),
    "The ground plane": "地平面",
    'The guide is hidden. Unhide the collection "{name}".': "参考体已隐藏。请显示集合“{name}”。",
    "The guide misses the shadow's contact on {count} frames.": (
        "有 {count} 帧阴影发生了接触，而参考体没有。"
    ),
    "The keys are outdated on frames {frames}. Bake again.": (
        "这些帧的关键帧已过期：{frames}。请重新烘焙。"
    ),
    "The keys are outdated: their inputs have changed. Bake again.": (
        "关键帧已过期：其输入已改变。请重新烘焙。"
    ),
    'The lamp "{name}" is soft: the rendered shadow\'s edge is blurred over about '
    "{blur:.2g}, and this is the hard shadow. Lower the lamp's Angle or Radius.": (
        "灯光“{name}”是柔光：渲染出的阴影边缘约有 {blur:.2g} 宽的模糊，而这里是硬阴影。"
        "请调低灯光的角度或半径。"
    ),
    "The lamp is not above the casters' top, so their shadow on the plane has no end. Set "
    "Max Length (max_length), or raise the lamp.": (
        "灯光不高于投影物体的顶部，平面上的阴影没有尽头。请设置“最大长度”(max_length)，或升高灯光。"
    ),
    "The leak at {place} cannot be sealed, so nothing was added. If an anchor leads there, "
    "remove it or add its floor to the play area.": (
        "位于 {place} 的越界区无法封堵，因此未添加任何内容。若有锚点通向那里，请移除它，"
        "或将其地面加入游玩区域。"
    ),
    "The level has about {count:,.0f} tiles, and the limit is {limit:,}. "
    "Is its scale right? For centimeters, set the scene's Unit Scale or export in meters. "
    "If it is, use a larger tile_size, or set a region object that limits the map.": (
        "关卡约有 {count:,.0f} 个地块，而上限为 {limit:,}。比例是否正确？"
        "若以厘米为单位，请设置场景的单位缩放，或以米为单位导出。若比例无误，请增大 tile_size，"
        "或设置范围物体来限制可达图。"
    ),
    "The level has {count:,} triangles, and the limit is {limit:,}. Put foliage and "
    "clutter in the ignore collection, or set a smaller region.": (
        "关卡有 {count:,} 个三角形，而上限为 {limit:,}。请将植被和杂物放入“忽略”集合，"
        "或设置更小的范围。"
    ),
    'The level is too large, so only the floor inside "{name}" was mapped': (
        "关卡过大，因此只计算了“{name}”内的地面"
    ),
    "The level, the marks or the settings have changed. Refresh the map.": (
        "关卡、标记或设置已改变。请刷新可达图。"
    ),
    'The linked library "{path}" is missing. Put it back, or relocate it.': (
        "缺少关联的库“{path}”。请将其放回原处，或重新定位。"
    ),
    'The map "{name}" has no play area and no marks, so nothing could fail the check. Use Add '
    "Play Area, or give --play-area, --must-reach, --must-not-reach or --fail-on.": (
        "可达图“{name}”没有游玩区域和标记，检查不可能失败。请使用“添加游玩区域”，或给出 "
        "--play-area、--must-reach、--must-not-reach 或 --fail-on。"
    ),
    "The map of these marks was deleted: {names}. Use Clear Deleted Marks.": (
        "这些标记所属的可达图已被删除：{names}。请使用“清除已删除物体的标记”。"
    ),
    "The mark's place in the list, or -1 for the 3D cursor": "标记在列表中的位置，-1 为 3D 游标",
    'The mesh of "{name}" was edited. Refresh the map.': "“{name}”的网格已被编辑。请刷新可达图。",
    "The obstacles have no visible geometry; guides, casters and the ground do not count. "
    "Choose or unhide meshes.": (
        "障碍物没有可见的几何数据；参考体、投影物体和地面不算在内。请选择或显示网格。"
    ),
    'The parent of "{name}" stretches unevenly over these frames, which keys cannot undo. '
    "Clear the guide's parent.": (
        "“{name}”的父级在这些帧中有不等比拉伸，关键帧无法抵消。请清空参考体的父级。"
    ),
    'The play area "{name}" is {cause}.': "游玩区域“{name}”{cause}。",
    'The player can stand on "{name}".': "玩家可以站在“{name}”上。",
    'The player would stand inside "{name}". If that is a room, flip its normals.': (
        "玩家会站在“{name}”内部。如果那是房间，请翻转其法向。"
    ),
    'The preset "{name}" cannot be read ({cause}). Remove it and save it again.': (
        "无法读取预设“{name}”（{cause}）。请移除后重新保存。"
    ),
    "The preset has no name, so it was not saved. Type one.": (
        "预设没有名称，因此未保存。请输入名称。"
    ),
    "The range {start} to {end} holds no frames. Make it end at or after its start.": (
        "范围 {start} 至 {end} 不含任何帧。结束帧不应早于起始帧。"
    ),
    "The range {start} to {end} is past the limit of {limit:,} frames, within {farthest:,} "
    "of zero. Use a shorter range.": (
        "范围 {start} 至 {end} 超出限制：最多 {limit:,} 帧，且距第 0 帧不超过 {farthest:,}。"
        "请缩短范围。"
    ),
    "The real surfaces: floors, stairs, walls and cars": "真实的表面：地面、楼梯、墙壁和车辆",
    'The region "{name}" has no size. Use a cube Empty or a mesh, with a scale.': (
        "范围“{name}”没有大小。请使用缩放不为零的立方体空物体或网格。"
    ),
    'The root of the casters of "{name}" is scaled unevenly, so no guide can go under it. '
    "Apply its scale.": (
        "“{name}”的投影物体的根节点有不等比缩放，参考体无法置于其下。请应用其缩放。"
    ),
    "The row to remove, or -1 to add one": "要移除的行，-1 为添加一行",
    'The scene "{name}" has marks, but no reach map to test them with. Give --start or '
    "--start-at, or save a map in the file.": (
        "场景“{name}”有标记，但没有可用于检测的可达图。请指定 --start 或 --start-at，"
        "或在文件中保存一个可达图。"
    ),
    'The scene "{name}" is linked from another file. Make it local first.': (
        "场景“{name}”关联自其他文件。请先将其转为本地项。"
    ),
    "The settings are {names}.": "可用的设置有 {names}。",
    "The shadow itself as a mesh, concave and with holes": "阴影本身的网格，可凹陷、可有孔洞",
    "The shadow lands on nothing, or has no area. Move the lamp, or give the casters faces "
    "and a floor.": (
        "阴影没有落在任何东西上，或没有面积。请移动灯光，或确保投影物体有面、下方有地面。"
    ),
    "The start itself is outside the play area. Move it, or mark its floor.": (
        "起点本身就在游玩区域之外。请移动起点，或标记它所在的地面。"
    ),
    "The SteamVR Unity plugin's Teleporting prefab": "SteamVR Unity 插件的 Teleporting 预制体",
    "The step height is not below the player's height, so there is no body. Lower "
    "step_height, or raise player_height.": (
        "台阶高度不低于玩家高度，因此没有身体。请调低 step_height，或调高 player_height。"
    ),
    "The Sun is below the horizon: its light travels up, away from the ground. Point the "
    "Sun down.": ("日光在地平线以下，光线朝上、远离地面。请让日光朝下。"),
    "The Sun is below the horizon: its light travels up. Point the Sun down.": (
        "日光在地平线以下，光线朝上。请让日光朝下。"
    ),
    "The Sun is level with the ground, so the shadow never lands. Tilt the Sun down.": (
        "日光与地面平行，阴影永远不会落地。请让日光向下倾斜。"
    ),
    'The surface of "{name}" is not the plane through its origin: it reaches {height:.4g} '
    "above that. Set Land On to Scene, or use the floor's height.": (
        "“{name}”的表面不是过其原点的平面：它比该平面高出 {height:.4g}。请将“落在”设为“场景”，"
        "或使用地面高度。"
    ),
    "The sweep is outdated: its inputs have changed. Refresh it.": (
        "扫掠已过期：其输入已改变。请刷新。"
    ),
    "The teleport function of Godot XR Tools": "Godot XR Tools 的传送功能",
    "The true parabola, and a body that must have room": "真正的抛物线，且身体必须有容身空间",
    "the viewport": "视图",
    "The whole shadow falls farther away than Max Length. Raise it, or set it to 0.": (
        "整个阴影都落在“最大长度”之外。请调高该值，或设为 0。"
    ),
    "The XR Interaction Toolkit's teleport interactor": "XR Interaction Toolkit 的传送交互器",
    "The {name} setting cannot be {value}. Use {expected}.": (
        "设置 {name} 不能为 {value}。请使用{expected}。"
    ),
    'The {role} "{name}" has a zero scale, so it has no direction. Give it a scale of 1 '
    "(Object > Clear > Scale).": (
        "{role}“{name}”的缩放为零，因此没有方向。请将缩放设为 1（物体 > 清空 > 缩放）。"
    ),
    'The {role} "{name}" has NaN or infinity in its transform. Reset its location, '
    "rotation and scale.": ("{role}“{name}”的变换含有 NaN 或无穷大。请重置其位置、旋转和缩放。"),
    'The {role} "{name}" was deleted or is not in this scene. Link it to the scene, or '
    "choose another one.": ("{role}“{name}”已被删除或不在此场景中。请将其关联到场景，或另选一个。"),
    "The {role} must be a Blender {kind}, not {value}. Pass one from bpy.data.{kind}s.": (
        "{role}必须是 Blender 的 {kind}，而不是 {value}。请从 bpy.data.{kind}s 中传入一个。"
    ),
    'The {role} of "{name}" was deleted. Pick another in the guide\'s settings.': (
        "“{name}”的{role}已被删除。请在参考体的设置中另选一个。"
    ),
    "The {role} was deleted. Choose another one.": "{role}已被删除。请另选一个。",
    "There are no contacts. Use Find Contacts first.": "没有接触。请先使用“查找接触”。",
    "There is no contact {index}. Use Find Contacts again.": (
        "没有第 {index} 项接触。请再次使用“查找接触”。"
    ),
    'There is no file "{path}". Check the path.': "文件“{path}”不存在。请检查路径。",
    "There is no finding {index}. Refresh the map.": "没有第 {index} 个问题。请刷新可达图。",
    'There is no floor under the start "{name}". Move it over a visible floor.': (
        "起点“{name}”下方没有地面。请将其移到可见的地面上方。"
    ),
    "There is no geometry under the casters, so the shadow lands on the ground plane.": (
        "投影物体下方没有几何数据，因此阴影落在地平面上。"
    ),
    "There is no leak to seal": "没有需要封堵的越界区",
    "There is no mark {index}. Refresh the map.": "没有第 {index} 项标记。请刷新可达图。",
    "There is no preset {name}. {remedy}": "没有预设 {name}。{remedy}",
    'There is no room to stand at the start "{name}". {reason} Move the start to clear, '
    "level floor.": ("起点“{name}”处无法站立。{reason}请将起点移到空旷平坦的地面上。"),
    'There is no setting "{name}". {remedy}': "没有名为“{name}”的设置。{remedy}",
    "There is no shadow on frames {frames}. Choose frames that have one.": (
        "这些帧没有阴影：{frames}。请选择有阴影的帧。"
    ),
    "There is no such preset. Choose one from the menu first.": (
        "没有这个预设。请先从菜单中选择一个。"
    ),
    "There is no Sun. Add a Sun light.": "没有日光。请添加一盏日光。",
    "There is no visible geometry in {names}; guides and the ground do not count. Choose "
    "or unhide a mesh, curve, text or instance.": (
        "{names} 中没有可见的几何数据；参考体和地面不算在内。请选择或显示网格、曲线、文本或实例。"
    ),
    'There is no {kind} named "{name}". {remedy}': "没有名为“{name}”的 {kind}。{remedy}",
    "There is no {role}. Select or pass at least one object.": (
        "没有{role}。请至少选择或传入一个物体。"
    ),
    "They are like front faces": "与正面相同",
    "They stop arcs, but are no floor": "阻挡弧线，但不作为地面",
    "Thickness": "厚度",
    "This engine imports no moving collider from this format. Attach a box to the animated "
    "node there.": ("此引擎无法从该格式导入会移动的碰撞体。请在引擎中给带动画的节点附加一个方盒。"),
    "This guide failed ({error}). Refresh it, or delete it and add it again.": (
        "此参考体出错（{error}）。请刷新，或删除后重新添加。"
    ),
    "This Map Only": "仅此可达图",
    "Tightest": "最紧凑",
    "Tile Size": "地块尺寸",
    "Tiles": "地块",
    "Time": "时间",
    "Time Limit": "时间限制",
    "Too Steep": "过陡",
    "Tracing": "追踪",
    "Trap": "陷阱区",
    "True or False": "True 或 False",
    "Turned to cover the least area": "转到覆盖面积最小的角度",
    "Turned to the sun's heading": "朝向日光的方位",
    "Unhide it, or convert it to a mesh.": "请取消隐藏，或将其转换为网格。",
    "Unity XRI": "Unity XRI",
    "Unmark": "取消标记",
    "Unreached": "未达区",
    "Unreal": "Unreal",
    'Unreal finds no navmesh near this point of "{name}".': (
        "Unreal 在“{name}”的这一点附近找不到导航网格。"
    ),
    "Unreal VR": "Unreal VR",
    "Unreal's VR template": "Unreal 的 VR 模板",
    "Use at most this many points": "最多使用这么多个点",
    "Use Floor's Height": "使用地面高度",
    "Use one of {names}.": "请使用 {names} 之一。",
    "Use the Floor's Height": "使用地面高度",
    "Use the objects named UCX_, UBX_, -col or -colonly as the colliders": (
        "将名称带 UCX_、UBX_、-col 或 -colonly 的物体用作碰撞体"
    ),
    "Use the plane through this object's origin, facing its local Z": (
        "使用过此物体原点、朝向其局部 Z 轴的平面"
    ),
    "Use these teleport settings": "使用这些传送设置",
    "Use this collection, even hidden, in place of what is visible": (
        "用此集合代替可见物体，即使它已隐藏"
    ),
    "Use this in a 3D viewport.": "请在 3D 视图中使用。",
    "Use this lamp when none is selected": "未选中灯光时使用此灯光",
    "Valid": "有效",
    "{value} is not a point. Give three finite coordinates.": (
        "{value} 不是一个点。请给出三个有限的坐标值。"
    ),
    "Walk": "行走",
    "Ways In": "进入途径",
    "Width": "宽度",
    "World": "世界",
    "Worst": "最大",
    "Write the character too, with the guide under its root": (
        "同时写入角色，并将参考体置于其根节点之下"
    ),
    "Write the findings and plans of the level as one web page": "将问题和关卡平面图写成一个网页",
    "Write the selected guides, with their baked motion, to a glTF or FBX file": (
        "将所选参考体及其烘焙的运动写入 glTF 或 FBX 文件"
    ),
    "Yes": "是",
    "Your own keys were kept on frames {frames}.": "这些帧保留了你自己的关键帧：{frames}。",
    "Whole Character": "整个角色",
    "Let a caster or an obstacle bring the rest of its character or vehicle": (
        "让投影物体或障碍物带上其角色或载具的其余部件"
    ),
    "Cast from Parent": "由父级投影",
    "Cast from the casters' parent, with all of its parts": ("由投影物体的父级连同其所有部件投影"),
    "Ignore and Bake Again": "忽略并重新烘焙",
    "Let light pass through the moving objects that shaped the keys, and bake again": (
        "让光线穿过影响了关键帧的运动物体，并重新烘焙"
    ),
    "Count only the obstacles' faces that have one of these materials": (
        "只计入障碍物上带有这些材质之一的面"
    ),
    "Contact Material": "接触材质",
    "Add or remove one of the materials that contacts are limited to": (
        "添加或移除一个用于限定接触的材质"
    ),
    "A live guide follows the scene. Move what it is made from, or switch Live off.": (
        "实时参考体跟随场景。请移动生成它的物体，或关闭“实时”。"
    ),
    "Select the obstacles, such as a car.": "请选择障碍物，例如汽车。",
    "Limit to a Material": "限定材质",
    "Hull Area": "凸壳面积",
    "Box Area": "方盒面积",
    "Shadow Area": "阴影面积",
    "Lit": "受光",
    "Casters: {names}": "投影物体：{names}",
    '"{name}" with all of {others}': "“{name}”连同整个 {others}",
    "The shadow touches on:": "阴影接触的帧：",
    "The guide touches on:": "参考体接触的帧：",
    "Use the list of the other test": "使用另一种检测的列表",
    'Cast from All of "{name}"': "由整个“{name}”投影",
    "material": "材质",
    'The start "{name}" is more than 50 km from the origin, where Blender places things '
    "too coarsely for a map. Move the level to the origin.": (
        "起点“{name}”距原点超过 50 千米，Blender 在那里的定位精度不足以生成可达图。请将关卡移"
        "到原点。"
    ),
    "In shade of {names}, so there is no shadow.": ("处于 {names} 的阴影中，因此没有自己的阴影。"),
    "No shadow lands within the lamp's Custom Distance. Raise that.": (
        "灯光的自定义距离之内没有阴影落下。请增大该距离。"
    ),
    "No moving object shaped the keys, so there is nothing to ignore.": (
        "没有运动物体影响关键帧，因此无可忽略。"
    ),
    "The casters have no parent with other parts.": "投影物体没有带其他部件的父级。",
    "{names} moved through the light, and shaped the keys.": (
        "{names} 从光路中经过，影响了关键帧。"
    ),
    "No obstacle has the material {names}. Choose one of theirs, or none.": (
        "没有障碍物带有材质 {names}。请选择它们的材质，或不选。"
    ),
    "In shade on frames {frames}.": "在第 {frames} 帧处于遮荫中。",
    "The exact shadow has some {count:,} edges and crossings, and the limit is {limit:,}. "
    "Use a Box or a Hull in place of Exact, simpler casters, or ignore dense scenery.": (
        "精确阴影约有 {count:,} 条边和交点，而上限为 {limit:,}。请改用方盒或凸壳"
        "、使用更简单的投影物体，或忽略密集的景物。"
    ),
    "Too many edges line up in this light to cut the shadow out. Move the lamp a little.": (
        "在此光照下有太多边重合，无法切出阴影。请稍微移动灯光。"
    ),
    "Too many faces lie behind one another in this light. Use simpler casters, ignore "
    "dense scenery, or use a Sun and land_on PLANE.": (
        "在此光照下有太多面前后重叠。请使用更简单的投影物体、忽略密集的景物，或改用日光和 "
        "land_on PLANE。"
    ),
    "Walk Slope": "行走坡度",
    "Walk up ground this steep, or as steep as Max Slope, and slide down what is steeper": (
        "可走上不超过此坡度或最大坡度的地面，更陡则会滑下"
    ),
    "Fall": "坠落点",
    "Players can walk off here, out of the level or onto a blocker": (
        "玩家可从这里走出边缘，掉出关卡或落到阻挡体上"
    ),
    '{engine} lands players on walls, such as one of "{name}", and the map cannot follow '
    "them there. Name the teleport areas in Allowed, or lower Max Slope.": (
        "{engine} 会让玩家落在墙面上（例如“{name}”的墙面），可达图无法从那里继续。请在“允许”"
        "中指定传送区域，或调低最大坡度。"
    ),
    '{engine} can land players inside "{name}", and the map cannot follow them there. '
    "Name the floors in Allowed.": (
        "{engine} 可能让玩家落在“{name}”内部，可达图无法从那里继续。请在“允许”中指定地面。"
    ),
    "Random aims kept finding floor that has no tile. Use a smaller Tile Size, or put "
    "foliage and clutter in Ignore.": (
        "随机瞄准不断找到没有地块的地面。请减小地块尺寸，或把植被和杂物放入“忽略”。"
    ),
    "Players get past the region's edge. Enlarge the region, or clear it.": (
        "玩家能越过范围的边缘。请扩大或清除该范围。"
    ),
    "{names} can move, and so may carry players or open a way. Put that in Ignore, and add "
    "a still copy at each place where players can stand on it.": (
        "{names} 会移动，可能载着玩家或打开通路。请将其放入“忽略”，并在玩家能站上去的每个位置"
        "添加一个静止的副本。"
    ),
    "{count:,} random aims found nothing more.": ("{count:,} 次随机瞄准没有新的发现。"),
    "1 fall": "1 处坠落点",
    "{count} falls": "{count} 处坠落点",
    "Not Proven: {found}": "未证实：{found}",
    "The player would stand inside an Empty that is a blocker.": (
        "玩家会站在作为阻挡体的空物体内。"
    ),
    "Land only on this collection or object": "只落在此集合或物体上",
    "Stop arcs at this collection or object, even hidden, and never land on it": (
        "即使隐藏，此集合或物体也会挡住弧线，且永远不能落在上面"
    ),
    "Why Not at 3D Cursor": "为何到不了 3D 游标",
    "Say what keeps players from the 3D cursor": "说明玩家为何到不了 3D 游标处",
    "Accept All": "全部接受",
    "Say that players may be here, so that it joins the play area. Decisions takes it back": (
        "允许玩家到这里，把它并入游玩区域。可在“决定”中撤回"
    ),
    "Chosen Only": "仅限所选",
    "Act on the finding that is chosen in the list, and not on all": (
        "只处理列表中选中的问题，而不是全部"
    ),
    "Take Back Acceptance": "撤回接受",
    "Delete an acceptance, so that its floor is a finding again": (
        "删除一条接受记录，其地面重新成为问题"
    ),
    "The name of its mesh, or none for the latest": "其网格的名称；留空则为最近一条",
    "Use Offered Setting": "使用建议的设置",
    "Use this value and map again. A play area that Add Play Area made is made again too": (
        "使用此值并重新计算。由“添加游玩区域”生成的区域也会重新生成"
    ),
    "Take the value for the 3D cursor, and not for the chosen finding": (
        "采用针对 3D 游标的值，而不是所选问题的值"
    ),
    "Add blockers that keep players out, and map again to prove it": (
        "添加把玩家挡在外面的阻挡体，并重新计算以验证"
    ),
    "Remove Seals": "移除封堵",
    "Delete this map's seals, and map again": "删除此可达图的封堵，并重新计算",
    "Traps": "陷阱区",
    "Accept Finding": "接受此问题",
    "Seal Finding": "封堵此问题",
    "Set {setting} to {value}": "将{setting}设为 {value}",
    "This takes away {lost} of the {whole} that players can get to.": (
        "玩家能到达的 {whole} 中，将有 {lost} 被封掉。"
    ),
    "There is no such acceptance to take back.": "没有这条可撤回的接受记录。",
    "No setting is offered. Click a finding that has one.": (
        "没有建议的设置。请点击带有建议的问题。"
    ),
    "Seal": "封堵",
    "Players get there": "玩家能到达那里",
    "Accept": "接受",
    "Decisions": "决定",
    "{area} sealed": "已封堵 {area}",
    "{area} in the play area": "游玩区域内 {area}",
    "Make Play Area Again": "重新生成游玩区域",
    "Players now walk past the play area.": "玩家现在能走出游玩区域。",
    "In": "可达",
    "Out": "不可达",
    "From the nearest floor in reach, it": "从最近的可达地面到该处",
    'There is {room:.2f} m under "{name}", and Height is {height:.2f} m': (
        "“{name}”下方只有 {room:.2f} m，而高度为 {height:.2f} m"
    ),
    "Max Hops is {count}, and cut the search short": "最多传送次数为 {count}，搜索因此中止",
    "The way back": "返回的路",
    'Off the edge of "{floor}", {depth:.1f} m down onto the blocker "{name}"': (
        "从“{floor}”的边缘坠落 {depth:.1f} m，落到阻挡体“{name}”上"
    ),
    "It is outside the region, and was not mapped": "该处在范围之外，未经计算",
    "There is no floor under it": "该处下方没有地面",
    'It is {height:.1f} m over "{name}"': "该处在“{name}”上方 {height:.1f} m",
    'Off the edge of "{floor}", out of the level': "从“{floor}”的边缘坠出关卡",
    "{way}, at {place}": "{way}，位于 {place}",
    "There is no finding at {place}. Give the location of one.": (
        "{place} 处没有问题。请给出某个问题的位置。"
    ),
    "No finding is chosen. Click one in the list.": "尚未选中问题。请在列表中点击一个。",
    "This floor is marked Must Not Reach. Clear that mark first.": (
        "此地面被标记为“禁止到达”。请先清除该标记。"
    ),
    "Players do not get here, so there is nothing to seal.": "玩家到不了这里，因此无需封堵。",
    '"{name}" would be replaced, but it is linked or in Edit Mode. Make it local, or '
    "return to Object Mode.": (
        "“{name}”将被替换，但它是关联的或处于编辑模式。请将其本地化，或回到物体模式。"
    ),
    "Accepted": "已接受",
    "Sealed": "已封堵",
    "Way In": "进入路线",
    "Engine: {engine}. In reach: {reached}. Of that, accepted: {accepted}. Sealed: "
    "{sealed}. Out of reach: {rest}.": (
        "引擎：{engine}。可达：{reached}，其中已接受：{accepted}。已封堵：{sealed}。不可达："
        "{rest}。"
    ),
    "Cause": "原因",
    "Made on {date} by Shadow & Reach": "由 Shadow & Reach 生成于 {date}",
    "{scene}, in a file that is not saved": "{scene}（文件尚未保存）",
    'Onto a slope of {slope:.0f}° of "{floor}", and Max Slope is {limit:.0f}°': (
        "落到“{floor}”的 {slope:.0f}° 斜面上，而最大坡度为 {limit:.0f}°"
    ),
    'Down {height:.1f} m, onto "{floor}"': "向下 {height:.1f} m，落到“{floor}”上",
    "Up steps of {riser:.2f} m, and Step is {step:.2f} m": (
        "上 {riser:.2f} m 高的台阶，而台阶高度为 {step:.2f} m"
    ),
    "Down steps of {riser:.2f} m, and Step is {step:.2f} m": (
        "下 {riser:.2f} m 高的台阶，而台阶高度为 {step:.2f} m"
    ),
    "Up a slope of {slope:.0f}°, and Walk Slope is {limit:.0f}°": (
        "上 {slope:.0f}° 的斜坡，而行走坡度为 {limit:.0f}°"
    ),
    "Down a slope of {slope:.0f}°, and Walk Slope is {limit:.0f}°": (
        "下 {slope:.0f}° 的斜坡，而行走坡度为 {limit:.0f}°"
    ),
    'Across a gap of {gap:.1f} m, from "{floor}"': "从“{floor}”越过 {gap:.1f} m 的空隙",
    'Up {height:.1f} m, onto "{floor}"': "向上 {height:.1f} m，落到“{floor}”上",
    'Over "{name}", {height:.1f} m high': "越过 {height:.1f} m 高的“{name}”",
    'On foot, onto "{floor}"': "步行到“{floor}”上",
    "Through a gap too tight for a body {width:.2f} m wide and {height:.2f} m tall": (
        "穿过宽 {width:.2f} m、高 {height:.2f} m 的身体过不去的窄缝"
    ),
    "The start is here": "起点就在这里",
    'By a hop of {length:.1f} m, from "{floor}"': "从“{floor}”传送 {length:.1f} m",
    '{engine} finds no room to aim under "{name}", which is {height:.1f} m up': (
        "“{name}”只有 {height:.1f} m 高，{engine} 在其下方没有瞄准的空间"
    ),
    "{way} is {height:.2f} m down, and Max Drop is {limit:.2f} m": (
        "{way}要下降 {height:.2f} m，而最大下降为 {limit:.2f} m"
    ),
    "{way} is {distance:.1f} m across and {height:+z.1f} m in height, too far for a "
    "Speed of {speed:.3g} m/s": (
        "{way}水平 {distance:.1f} m、高差 {height:+z.1f} m，对 {speed:.3g} m/s 的速率来说太远"
    ),
    "{way} is in range, but no aim lands there": "{way}在射程之内，但没有瞄准方向能落在那里",
    "{way} is {height:.2f} m up, and Max Rise is {limit:.2f} m": (
        "{way}要上升 {height:.2f} m，而最大上升为 {limit:.2f} m"
    ),
    "{way} is {height:.1f} m up, and arcs rise {top:.1f} m at most": (
        "{way}要上升 {height:.1f} m，而弧线最多升高 {top:.1f} m"
    ),
    '{way} is cut off by "{name}"': "{way}被“{name}”挡住",
    "Write the colliders, the axes and the unit as this engine takes them": (
        "按该引擎的要求写入碰撞体、坐标轴和单位"
    ),
    "Any": "通用",
    "Keep the names and the axes": "保留名称和坐标轴",
    "UBX_<mesh>_00 for a box and UCX_<mesh>_00 for a hull, in centimeters": (
        "方盒为 UBX_<mesh>_00，凸包为 UCX_<mesh>_00，单位为厘米"
    ),
    "Unity": "Unity",
    "Keep the names, and stand the nodes upright": "保留名称，并使节点保持直立",
    "Include Scripts": "包含脚本",
    '"{name}" has been changed, so it was left as it is.': "“{name}”已被修改，因此保持原样。",
    '"{name}" was left as it is. Delete it and export again. Or in Godot\'s import '
    "settings, set the FPS to {fps:g}, switch the animation optimizer off, and choose "
    "{script} as the import script.": (
        "“{name}”保持原样。请删除它后重新导出；或在 Godot 的导入设置中把 FPS 设为 {fps:g}，关"
        "闭动画优化器，并选择 {script} 作为导入脚本。"
    ),
    'Unreal makes no colliders in a file with a rig, so "{name}" has none. Export the '
    "character by itself.": (
        "Unreal 不会为含骨架的文件生成碰撞体，因此“{name}”没有碰撞体。请单独导出角色。"
    ),
    "There are scripts for Godot and Unity alone. Choose one of those.": (
        "只有 Godot 和 Unity 有脚本。请选择其中之一。"
    ),
    "Unreal makes no colliders in a file with a rig, so each is a bare node. Attach a "
    "box to it there, or export without Include Casters (with_casters).": (
        "Unreal 不会为含骨架的文件生成碰撞体，因此它们都是空节点。请在引擎中为其附加方盒，或"
        "在导出时不勾选“包含投影物体”(with_casters)。"
    ),
    "Unreal's Combine Meshes would join arcs and maps to the blockers. Select only the "
    "blockers, anchors and teleport areas to leave those out.": (
        "Unreal 的 Combine Meshes 会把弧线和可达图并入阻挡体。只选择阻挡体、锚点和传送区域即"
        "可排除它们。"
    ),
    "The clips hold for one heading of the character, and one sun. If either turns in "
    "the game, use Add Shadow Proxy and the shadow sensor.": (
        "这些动画片段只适用于角色的一个朝向和一个日光方向。如果它们在游戏中会转动，请使用“添"
        "加阴影代理”和阴影传感器。"
    ),
    "Lamp: {name}": ("灯光：{name}"),
    'The lamp "{name}" is off in renders, which show no such shadow.': (
        "灯光“{name}”在渲染中已禁用，渲染中不会出现此阴影。"
    ),
    'The lamp "{name}" has Shadow off, so renders show none.': (
        "灯光“{name}”已关闭阴影，渲染中不会出现阴影。"
    ),
    'The lamp "{name}" gives no light, so renders show no shadow.': (
        "灯光“{name}”不发光，渲染中不会出现阴影。"
    ),
    "There is no Sun, point or spot lamp. Add a Sun.": ("没有日光、点光或聚光。请添加日光。"),
    "Several lamps are selected: {names}. Select or name the one to use.": (
        "选中了多盏灯光：{names}。请选择或指定要使用的一盏。"
    ),
    "There are several Suns of one strength: {names}. Select or pick the one to use.": (
        "有多盏强度相同的日光：{names}。请选择要使用的一盏。"
    ),
    "The casters are see-through, and cast nothing in a render. Here they do.": (
        "投影物体是透明的，在渲染中没有阴影。此处按不透光处理。"
    ),
    "The alpha of {names} cannot be read, so it counts as solid. Bake it to an image, or "
    "check that its image is there and has at most 8,192 by 8,192 pixels.": (
        "无法读取 {names} 的 Alpha，因此按不透光处理。请将其烘焙为图像，"
        "或检查图像是否存在且不超过 8,192 × 8,192 像素。"
    ),
    "The glass material {names} shades the casters. It stops light, as in Cycles.": (
        "玻璃材质 {names} 遮住了投影物体。与 Cycles 相同，它会挡住光线。"
    ),
    "The exact shadow cannot be cut out through the alpha texture of {names}. "
    "Use a Box or a Hull in place of Exact, or ignore what has that material.": (
        "无法透过 {names} 的 Alpha 纹理裁出精确阴影。请改用方盒或凸壳，或忽略使用该材质的物体。"
    ),
    'Modifier "{modifier}" of "{name}" uses Is Viewport, so the rendered shadow may differ.': (
        "“{name}”的修改器“{modifier}”使用了“是否为视图”节点，渲染的阴影可能不同。"
    ),
    "Ignore Clutter": "忽略杂物",
    "Let arcs and players pass through this object, wherever it is scattered": (
        "让弧线和玩家穿过此物体，无论它散布在何处"
    ),
    "On Selected Objects": "仅限选中物体",
    "Act only on the findings' floor that is on the selected objects": (
        "只处理位于选中物体上的问题地面"
    ),
    "Above a Height": "高于某高度",
    "Act only on the findings' floor that is higher than this": "只处理高于此高度的问题地面",
    "The seal's place among those under Decisions, or -1 for all": (
        "该封堵在“决定”中的序号，-1 表示全部"
    ),
    "Some Findings": "部分问题",
    "Pick Finding": "拾取问题",
    "Choose the finding of the tile under the mouse": "选择鼠标下地块所属的问题",
    "Accept on Selected": "接受选中物体上的",
    "Accept Above Height...": "接受高于某高度的...",
    "Seal on Selected": "封堵选中物体上的",
    "Seal Above Height...": "封堵高于某高度的...",
    "Select the objects that the findings are on.": "请选中问题所在的物体。",
    "Players may then be on {area} more.": "玩家可去的地面将增加 {area}。",
    'Ignore "{name}"': "忽略“{name}”",
    "{title}, new": "{title}（新）",
    "It was mapped by an earlier release, which could miss leaks. Refresh it.": (
        "此图由较早的版本生成，可能遗漏越界区。请刷新。"
    ),
    "Aims come down on the back of {names}, where players could stand if it faced up. "
    "Flip its normals, or put it in Blockers.": (
        "瞄准落在 {names} 的背面；若它朝上，玩家就能站立。请翻转其法向，或将其放入阻挡体。"
    ),
    '{names} may not hold, because "{name}" is outdated. {cause}': (
        "{names} 可能已失效，因为“{name}”已过期。{cause}"
    ),
    "{count} new": "新增 {count} 个",
    "{count} gone": "消失 {count} 个",
    "Give a point, or else objects and a height.": "请给出一个点，或者给出物体和高度。",
    "{value} is not a height. Give a finite number.": ("{value} 不是高度。请给出有限的数值。"),
    "No finding lies there. Choose other objects, or a lower height.": (
        "那里没有问题。请选择其他物体，或降低高度。"
    ),
    "This map has no such seals.": "此图没有这样的封堵。",
    "No limit": "不限",
    "Accepted: {finding}": "已接受：{finding}",
    "Sealed: {finding}": "已封堵：{finding}",
    'If "{name}", which "{scatterer}" scatters, is only for looks, put it in Ignore.': (
        "如果“{scatterer}”散布的“{name}”只是装饰，请将其放入“忽略”。"
    ),
    "Via {finding}. {cause}": "经由{finding}。{cause}",
    'Straight through "{name}": {engine} steps through a mesh collider. A box collider stops it': (
        "直接穿过“{name}”：{engine} 会跨过网格碰撞体。盒形碰撞体可以挡住它"
    ),
    'Straight through "{name}", which does not stop these arcs': (
        "直接穿过“{name}”，它挡不住这些弧线"
    ),
    'Over "{name}", {height:.1f} m high. It would have to be {needed:.1f} m': (
        "越过“{name}”，其高 {height:.1f} m。需要加高到 {needed:.1f} m"
    ),
    "Light Map": "光照图",
    "Map where a player is hidden, by the light of all the lamps": (
        "根据所有灯光，标出玩家可以隐蔽的位置"
    ),
    "Threshold": "阈值",
    "Count a player as hidden under this light level (0 to find one from the floor)": (
        "光照度低于此值时玩家算作隐蔽（0 表示根据地面自动确定）"
    ),
    "Choose whose falloff the lamps have": "选择灯光采用哪个引擎的衰减",
    "Blender": "Blender",
    "As Cycles renders the lamps": "与 Cycles 渲染这些灯光的方式相同",
    "As Godot renders the exported lamps": "与 Godot 渲染导出灯光的方式相同",
    "As Unity's URP renders the exported lamps": ("与 Unity URP 渲染导出灯光的方式相同"),
    "Lamps": "灯光",
    "Use only this collection's lamps": "只使用此集合中的灯光",
    "Ambient": "环境光",
    "Add this light level everywhere, for the sky and for bounced light": (
        "在各处加上此光照度，代表天空光和反弹光"
    ),
    "Measure At": "测量高度",
    "Measure the light this far over the floor": "在地面上方此高度处测量光照",
    "Period": "时段",
    "Choose the time that is mapped": "选择要计算的时间",
    "Now": "当前",
    "This frame": "当前帧",
    "All Frames": "所有帧",
    "The highest level on any frame of the scene": "场景所有帧中的最高光照度",
    "Let light and the player pass through this collection": "让光线和玩家穿过此集合",
    "Mark the selected objects as the play area, or with what must be true of them": (
        "将选中物体标记为游玩区域，或标记它们必须满足的条件"
    ),
    "Must Be Dark": "必须黑暗",
    "Fail if a player here is seen": "若玩家在此处会被看见则不通过",
    "Must Be Lit": "必须明亮",
    "Fail if a player here is hidden": "若玩家在此处能隐蔽则不通过",
    "Darkest Route to 3D Cursor": "到 3D 游标的最暗路线",
    "Draw the way on foot from the selected object to the 3D cursor that is the least lit": (
        "绘制从选中物体步行到 3D 游标、受光最少的路线"
    ),
    "Clear Darkest Route": "清除最暗路线",
    "Stop drawing the route": "不再绘制该路线",
    "Save Light Report": "保存光照报告",
    "Write plans of the light, and the marks, as one web page": ("将光照平面图和标记写成一个网页"),
    "Write the shadow sensor or the teleport arc too, for Godot or Unity": (
        "同时写出 Godot 或 Unity 的阴影传感器或传送弧线脚本"
    ),
    "Shadow and Light": "阴影与光照",
    "Teleport and Reach": "传送与可达",
    "Add or select a Light Map.": "请添加或选择一个光照图。",
    "Add or select a Reach Map or a Light Map.": "请添加或选择一个可达图或光照图。",
    "Select an object where the route starts.": "请选择路线起点处的物体。",
    "Dark {area}": "暗 {area}",
    "Lit {area}": "亮 {area}",
    "At the 3D cursor: {found}": "3D 游标处：{found}",
    "{length}, of which {lit} is lit": "{length}，其中 {lit} 受光",
    '"{path}" differs from our script, and a project can have only one. Delete it and '
    "export again, to get ours.": (
        "“{path}”与我们的脚本不同，而一个项目中只能有一份。若要使用我们的脚本，请删除它并重新导出。"
    ),
    "the disk is full, or files are limited in size": "磁盘已满，或文件大小受限",
    "Godot gets the lamps' strength and shadows wrong from FBX. Export glTF.": (
        "Godot 从 FBX 导入的灯光强度和阴影不正确。请导出 glTF。"
    ),
    'The scene "{name}" has marks for light, but no light map to test them with. Save '
    "one in the file, or use the light command.": (
        "场景“{name}”有光照标记，但没有用于检验的光照图。请在文件中保存一个，或使用 light 命令。"
    ),
    "Dark: {dark:,.10g} m². Lit: {lit:,.10g} m². A player is hidden under a level of "
    "{level:.3g}.": (
        "暗：{dark:,.10g} m²。亮：{lit:,.10g} m²。光照度低于 {level:.3g} 时玩家隐蔽。"
    ),
    "Nothing is marked": "没有任何标记",
    "Dark": "暗",
    "From {level:.3g}": "{level:.3g} 以上",
    "Add a Sun, point, spot or area lamp.": "请添加日光、点光、聚光或面光。",
    '"{name}" has no lamp. {remedy}': "“{name}”中没有灯光。{remedy}",
    "There are {count:,} lamps, and the limit is {limit:,}. Choose a collection as Lamps.": (
        "共有 {count:,} 盏灯，而上限为 {limit:,}。请在“灯光”中选择一个集合。"
    ),
    "The engine takes no area lamp, so {names} is left out. Use a spot.": (
        "该引擎不接受面光，因此 {names} 未计入。请改用聚光。"
    ),
    "The engine takes no light linking, so {names} lights everything.": (
        "该引擎不接受灯光关联，因此 {names} 会照亮所有物体。"
    ),
    "No lamp is on in renders, so all is dark. Switch one on.": (
        "没有灯光在渲染中开启，因此全部为暗。请开启一盏。"
    ),
    "The world gives light too, up to {level:.2g}, and only lamps are mapped. Set "
    "Ambient for it, or add a Sun.": (
        "世界环境也会发光，最高 {level:.2g}，但只计算灯光。请为它设置“环境光”，或添加日光。"
    ),
    "These are not points. Give a list with three finite numbers each.": (
        "这些不是点。请给出一个列表，每项为三个有限数值。"
    ),
    "A light map has no keys to bake. Set its Period to All Frames.": (
        "光照图没有可烘焙的关键帧。请将其“时段”设为“所有帧”。"
    ),
    "The lamps, the level or the settings have changed. Refresh the map.": (
        "灯光、关卡或设置已更改。请刷新此图。"
    ),
    "Put both the selected object and the 3D cursor on the map's floor.": (
        "请将选中物体和 3D 游标都放在此图的地面上。"
    ),
    "There is no way there on foot. Raise Step, or choose another place.": (
        "无法步行到达那里。请增大“台阶”，或选择其他位置。"
    ),
    "About {count:,.0f} places times {lamps:,} lamps is past the limit of {limit:,}. Use "
    "a larger Tile Size, set a Region, or choose a collection as Lamps.": (
        "约 {count:,.0f} 个位置乘以 {lamps:,} 盏灯，超过了 {limit:,} 的上限。请增大地块尺寸、"
        "设置范围，或在“灯光”中选择一个集合。"
    ),
    "There is no floor to stand on. Show the level, or check the Region and the player's size.": (
        "没有可站立的地面。请显示关卡，或检查范围和玩家尺寸。"
    ),
    "on no floor of the map. Move it, or enlarge the region": (
        "不在此图的任何地面上。请移动它，或扩大范围"
    ),
    'lit by "{name}", level {level:.3g}': ("被“{name}”照亮，光照度 {level:.3g}"),
    "dark, level {level:.3g}": "暗，光照度 {level:.3g}",
    "{text}, on {share:.0%} of the frames": "{text}，占 {share:.0%} 的帧",
    "The level has {count:,} triangles, and the limit is {limit:,}. Put foliage and "
    "clutter in the ignore collection.": (
        "关卡有 {count:,} 个三角形，而上限为 {limit:,}。请将植被和杂物放入忽略集合。"
    ),
    "Lighting": "光照",
    "Active Guide": "当前参考体",
    "None is selected.": "未选中任何参考体。",
    "Only lamps are mapped, and not the glow of {names}. Put a lamp there.": (
        "只计算灯光，不计算 {names} 的自发光。请在那里放一盏灯。"
    ),
}
