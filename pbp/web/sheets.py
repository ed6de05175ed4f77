from flask import Blueprint

routes = Blueprint("sheets", __name__)
