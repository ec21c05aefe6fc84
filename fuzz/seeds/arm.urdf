<?xml version="1.0" encoding="ISO-8859-1"?>
<robot name="arm" version="1.1">
<link name="world"/>
<link name="a &lt;&#10;&quot;">
<visual><geometry><mesh filename="package://arm/text%2Estl"/></geometry></visual>
<collision><origin xyz="0 0 0.1" rpy="1 0 0"/><geometry><cylinder radius="0.05" length="0.4"/></geometry></collision>
<!-- </collision> -->
<collision><geometry><mesh filename="wedge.obj" scale="1 -1 0.001"/></geometry><![CDATA[</link>]]></collision>
<?editor <a> ?>
</link>
<link name="b">
<inertial><origin rpy="0 1 0"/><mass value="2"/><inertia ixx="1" iyy="2" izz="3" ixy="0.1"/></inertial>
<collision><origin quat_xyzw="0 0 1 1"/><geometry><sphere radius="0.02"/></geometry></collision>text
<collision><geometry><box size="1 2 3"/></geometry></collision></link>
<link name="c"><visual><geometry><box size="1 1 0"/></geometry></visual></link>
<joint name="j" type="fixed"><parent link="world"/><child link="b"/><origin xyz="0 0 1"/></joint>
<joint name="k" type="revolute"><parent link="b"/><child link="c"/><limit lower="0.5" upper="1"/>
<axis xyz="0 0 2"/><dynamics damping="1" friction="2"/><mimic joint="j" multiplier="-1"/></joint>
</robot>
