"""Reads a material's nodes as a formula for its opacity: the share of light that a spot stops."""

from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Euler

from ..read.meshes import RENDER_COLOR, RENDER_UV
from .expressions import (
    BACKFACING,
    LAYER,
    UNKNOWN,
    Formula,
    Value,
    apply,
    math_arguments,
    mix,
    weighted_sum,
)
from .images import ALPHA, Images, Texture

Triple = list[Value]  # A color or a vector.
Groups = tuple[Any, ...]  # The group nodes that lead to a node, the outermost first.

_LUMINANCE = [0.2126, 0.7152, 0.0722]
_RAMP_STEPS = 257


class ShaderReader:
    """Reads for one kind of ray. With no `images`, textures are described and not read."""

    def __init__(self, images: Images | None, *, for_shadow: bool, backfacing: Value = BACKFACING):
        self._images = images
        self._for_shadow = for_shadow
        self._backfacing = backfacing
        self._links: dict[Any, dict[Any, Any]] = {}
        self._values: dict[tuple[Any, Groups], Value | Triple] = {}
        self.has_glass = False

    def source(self, socket: Any, groups: Groups) -> tuple[Any, Groups]:
        """Return the output that feeds an input, or the unlinked input that has its value."""
        while True:
            tree = socket.id_data
            if tree not in self._links:
                live = (link for link in tree.links if link.is_valid and not link.is_muted)
                self._links[tree] = {link.to_socket: link.from_socket for link in live}
            output = self._links[tree].get(socket)
            if output is None:
                return socket, groups
            node = output.node
            if node.mute or node.type == "REROUTE":
                inputs = [
                    each.from_socket for each in node.internal_links if each.to_socket == output
                ]
                inputs = inputs if node.mute else list(node.inputs)
            elif node.type == "GROUP_INPUT" and groups:
                inputs = [
                    each for each in groups[-1].inputs if each.identifier == output.identifier
                ]
                groups = groups[:-1]
            elif node.type == "GROUP" and node.node_tree:
                ends = (each for each in node.node_tree.nodes if each.type == "GROUP_OUTPUT")
                sockets = (each for end in ends if end.is_active_output for each in end.inputs)
                inputs = [each for each in sockets if each.identifier == output.identifier]
                groups = (*groups, node)
            else:
                return output, groups
            if not inputs:
                return socket, groups
            socket = inputs[0]

    def opacity(self, socket: Any, groups: Groups = ()) -> Value:
        """Return the opacity of the shader at an input."""
        output, groups = self.source(socket, groups)
        node = output.node
        if not output.is_output:
            return 1.0
        if node.type == "BSDF_TRANSPARENT":
            return weighted_sum([-1 / 3] * 3, self._triple(node.inputs["Color"], groups), 1.0)
        if node.type == "BSDF_PRINCIPLED":
            self.has_glass |= node.inputs["Transmission Weight"].default_value > 0
            return apply("clamp", self._scalar(node.inputs["Alpha"], groups))
        if node.type == "EEVEE_SPECULAR":
            return apply("SUBTRACT", 1.0, self._scalar(node.inputs["Transparency"], groups))
        if node.type in {"MIX_SHADER", "ADD_SHADER"}:
            first, second = (self.opacity(each, groups) for each in node.inputs[-2:])
            if node.type == "ADD_SHADER":  # What gets through either adds up.
                return apply("clamp", weighted_sum([1, 1], [first, second], -1.0))
            is_alike = first == second  # Then the factor's images need not be read.
            return first if is_alike else mix(self._scalar(node.inputs[0], groups), first, second)
        self.has_glass |= node.type in {"BSDF_GLASS", "BSDF_REFRACTION"}
        return 1.0

    def _scalar(self, socket: Any, groups: Groups) -> Value:
        source, groups = self.source(socket, groups)
        value = self._value(source, groups)
        if not isinstance(value, list):
            return value
        return weighted_sum(_LUMINANCE if source.type == "RGBA" else [1 / 3] * 3, value)

    def _triple(self, socket: Any, groups: Groups) -> Triple:
        value = self._value(*self.source(socket, groups))
        return value if isinstance(value, list) else [value] * 3

    def _value(self, socket: Any, groups: Groups) -> Value | Triple:
        if not socket.is_output or socket.node.type in {"VALUE", "RGB"}:
            value: Any = getattr(socket, "default_value", 0.0)
            return list(value[:3]) if socket.type in {"RGBA", "VECTOR"} else float(value)
        if (socket, groups) not in self._values:
            read = _READERS.get(socket.node.type)
            self._values[socket, groups] = read(self, socket, groups) if read else UNKNOWN
        return self._values[socket, groups]

    def _light_path(self, output: Any, groups: Groups) -> Value:
        if output.identifier in {"Is Shadow Ray", "Is Camera Ray"}:
            return float(self._for_shadow == (output.identifier == "Is Shadow Ray"))
        return 0.0 if output.identifier.startswith("Is ") else UNKNOWN

    def _geometry(self, output: Any, groups: Groups) -> Value:
        return self._backfacing if output.identifier == "Backfacing" else UNKNOWN

    def _math(self, output: Any, groups: Groups) -> Value:
        node = output.node
        inputs = node.inputs[: math_arguments(node.operation)]
        result = apply(node.operation, *(self._scalar(each, groups) for each in inputs))
        return apply("clamp", result) if node.use_clamp else result

    def _clamp(self, output: Any, groups: Groups) -> Value:
        value, low, high = (self._scalar(each, groups) for each in output.node.inputs)
        return apply("MINIMUM", apply("MAXIMUM", value, low), high)

    def _map_range(self, output: Any, groups: Groups) -> Value:
        node = output.node
        if node.data_type != "FLOAT" or node.interpolation_type != "LINEAR":
            return UNKNOWN
        value, low, high, *to = (self._scalar(each, groups) for each in node.inputs[:5])
        share = apply("DIVIDE", apply("SUBTRACT", value, low), apply("SUBTRACT", high, low))
        return mix(share, *to) if node.clamp else apply("mix", share, *to)

    def _invert(self, output: Any, groups: Groups) -> Triple:
        share, color = output.node.inputs
        return [
            mix(self._scalar(share, groups), each, apply("SUBTRACT", 1.0, each))
            for each in self._triple(color, groups)
        ]

    def _mix(self, output: Any, groups: Groups) -> Value | Triple:
        node = output.node
        share, first, second = (each for each in node.inputs if each.enabled)
        factor = self._scalar(share, groups)
        if output.type == "VALUE":
            return mix(factor, self._scalar(first, groups), self._scalar(second, groups))
        blend = node.blend_type if output.type == "RGBA" else "MIX"
        pairs = zip(self._triple(first, groups), self._triple(second, groups), strict=True)
        return [mix(factor, a, b if blend == "MIX" else apply(blend, a, b)) for a, b in pairs]

    def _separate(self, output: Any, groups: Groups) -> Value:
        node = output.node
        if getattr(node, "mode", "RGB") != "RGB":
            return UNKNOWN
        return self._triple(node.inputs[0], groups)[list(node.outputs).index(output)]

    def _combine(self, output: Any, groups: Groups) -> Triple:
        return [self._scalar(each, groups) for each in output.node.inputs]

    def _to_gray(self, output: Any, groups: Groups) -> Value:
        return weighted_sum(_LUMINANCE, self._triple(output.node.inputs[0], groups))

    def _color_ramp(self, output: Any, groups: Groups) -> Value | Triple:
        node = output.node
        colors = [node.color_ramp.evaluate(at)[:] for at in np.linspace(0, 1, _RAMP_STEPS).tolist()]
        place = self._scalar(node.inputs[0], groups)
        *color, alpha = (apply("table", column, place) for column in zip(*colors, strict=True))
        return color if output.type == "RGBA" else alpha

    def _uv(self, output: Any, groups: Groups) -> Value | Triple:
        if output.identifier != "UV":
            return UNKNOWN
        return _uv_of(getattr(output.node, "uv_map", "") or RENDER_UV)

    def _color_attribute(self, output: Any, groups: Groups) -> Value | Triple:
        name = output.node.layer_name or RENDER_COLOR
        *color, alpha = (Formula(LAYER, (name, column)) for column in range(4))
        return list(color) if output.type == "RGBA" else alpha

    def _mapping(self, output: Any, groups: Groups) -> Value | Triple:
        node = output.node
        vector, *numbers = (self._triple(each, groups) for each in node.inputs[:])
        is_constant = all(isinstance(each, float) for triple in numbers for each in triple)
        if not is_constant or node.vector_type == "NORMAL":
            return UNKNOWN
        offset, angles, scale = np.array(numbers, float)
        linear = np.array(Euler(angles.tolist()).to_matrix()) * scale
        if node.vector_type == "TEXTURE":
            linear = np.linalg.pinv(linear)
            offset = -linear @ offset
        offset *= node.vector_type != "VECTOR"
        rows = zip(linear.tolist(), offset.tolist(), strict=True)
        return [weighted_sum(weights, vector, shift) for weights, shift in rows]

    def _image(self, output: Any, groups: Groups) -> Value | Triple:
        node = output.node
        if node.image is None or node.projection != "FLAT":
            return UNKNOWN
        is_mapped = self.source(node.inputs[0], groups)[0].is_output
        u, v, _ = self._triple(node.inputs[0], groups) if is_mapped else _uv_of(RENDER_UV)

        def sampled(number: int) -> Value:
            channel = None
            if self._images is not None:
                channel = self._images.channel(node.image, number)
                if channel is None:
                    return UNKNOWN
                if channel.constant is not None and node.extension != "CLIP":
                    return channel.constant
            name = f"{node.image.name} {number}"
            texture = Texture(name, node.interpolation != "Closest", node.extension, channel)
            is_placed = isinstance(u, Formula) or isinstance(v, Formula)
            return apply("sample", texture, u, v) if channel or is_placed else UNKNOWN

        return [sampled(number) for number in range(3)] if output.type == "RGBA" else sampled(ALPHA)


def _uv_of(name: str) -> Triple:
    return [Formula(LAYER, (name, 0)), Formula(LAYER, (name, 1)), 0.0]


_READERS: dict[str, Callable[[ShaderReader, Any, Groups], Value | Triple]] = {
    "LIGHT_PATH": ShaderReader._light_path,
    "NEW_GEOMETRY": ShaderReader._geometry,
    "MATH": ShaderReader._math,
    "CLAMP": ShaderReader._clamp,
    "MAP_RANGE": ShaderReader._map_range,
    "INVERT": ShaderReader._invert,
    "MIX": ShaderReader._mix,
    "MIX_RGB": ShaderReader._mix,
    "SEPARATE_COLOR": ShaderReader._separate,
    "SEPXYZ": ShaderReader._separate,
    "COMBXYZ": ShaderReader._combine,
    "RGBTOBW": ShaderReader._to_gray,
    "VALTORGB": ShaderReader._color_ramp,
    "TEX_COORD": ShaderReader._uv,
    "UVMAP": ShaderReader._uv,
    "VERTEX_COLOR": ShaderReader._color_attribute,
    "MAPPING": ShaderReader._mapping,
    "TEX_IMAGE": ShaderReader._image,
}
