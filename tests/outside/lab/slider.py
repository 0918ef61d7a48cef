from pytest_arthoi import Channel, Scene, Stage


class Slider(Scene):
    friction_n: float = 2

    @property
    def links(self):
        return ["slider"]

    @property
    def channels(self):
        return ["slider_m"]

    def build(self):
        bodies = f"""
        <body name="rail" pos=".5 -.2 1.08" childclass="object">
          <body name="slider">
            <joint name="slider" type="slide" axis="-1 0 0" frictionloss="{self.friction_n}"/>
            <geom type="capsule" fromto="0 0 -.08 0 0 .08" size=".01" mass="1"/>
            <site name="slider_handle"/>
          </body>
        </body>"""
        return Stage("rail", bodies, {"slider_m": Channel("slider", scale=1)})
